"""Which recordings each part of the track store holds, so that they can be withdrawn from it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

_SOURCES = "recordings.json"


def write_sources(part: Path, recordings: Iterable[str]) -> None:
    (part / _SOURCES).write_text(json.dumps(sorted(recordings)))


def parts_by_recordings(store: Path) -> Iterator[tuple[Path, list[str] | None]]:
    """Each part that was made from recordings, with their ids if it gives them."""
    for part in store.glob("recordings/*/"):
        sources = part / _SOURCES
        yield part, json.loads(sources.read_bytes()) if sources.exists() else None
