"""Gather each branch's headline figures into `summary.json`."""

import json
from pathlib import Path
from typing import Any

from facevoice.pipeline.branches import section_name

_NOT_ASKED = "The last run did not ask for it. Run again with no target."


def headline_of(section: Path) -> dict[str, Any]:
    result = json.loads((section / "result.json").read_bytes())
    return {key: value for key, value in result.items() if key not in ("details", "report")}


def run(*, sections: list[Path], summary: Path, absent: dict[str, str]) -> None:
    """`absent` has every key of the summary, with the reason if its branch does not exist."""
    figures: dict[str, Any] = {key: {} for key in absent}
    for folder in sections:
        headline = headline_of(folder)
        branch, _, model = section_name(folder).replace("cleaning", "clips").partition("/")
        figures[branch] |= {model: headline} if model else headline
    figures = {key: own or {"skipped": absent[key] or _NOT_ASKED} for key, own in figures.items()}
    summary.write_text(json.dumps(figures, indent=1) + "\n")
