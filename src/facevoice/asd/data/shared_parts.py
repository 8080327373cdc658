"""Parts of the track store, kept under what they are made from, so that runs can share them."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from facevoice.asd.data.part_sources import write_sources
from facevoice.asd.data.store import PartWriter, write_part
from facevoice.io.sound_models import Weights


class Shelf(NamedTuple):
    folder: Path
    is_shared: bool
    """If not, a part's earlier versions are deleted."""


def link_part(
    out: Path,
    shelf: Shelf,
    key: str,
    speech_encoder: Weights,
    fill: Callable[[PartWriter], None],
    recordings: Iterable[str] = (),
) -> None:
    """Fill `out` with links to the part that has this key, made first if nobody has made it.

    `recordings` has the ids of those that it is made from.
    """
    home = shelf.folder.expanduser().absolute() / out.name
    part = home / key
    home.mkdir(parents=True, exist_ok=True)
    if not shelf.is_shared:
        for earlier in set(home.glob("*/")) - {part}:
            shutil.rmtree(earlier)
    with FileLock(home / f"{key}.lock"):  # A second run waits here, and then finds the part whole.
        if not (part / "tracks.parquet").exists():
            with write_part(part, speech_encoder) as writer:
                write_sources(part, recordings)
                fill(writer)
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    for file in part.iterdir():
        target = file if shelf.is_shared else os.path.relpath(file, out.absolute())
        (out / file.name).symlink_to(target)
