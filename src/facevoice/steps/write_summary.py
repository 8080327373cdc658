"""Gather each branch's headline figures into `summary.json`."""

import json
from pathlib import Path
from typing import Any


def run(*, sections: list[Path], summary: Path, names: list[str], absent: dict[str, str]) -> None:
    """`absent` has every key of the summary, with the reason if its branch does not exist."""
    figures: dict[str, Any] = {key: {"skipped": why} if why else {} for key, why in absent.items()}
    for name, folder in zip(names, sections, strict=True):
        result = json.loads((folder / "result.json").read_bytes())
        headline = {key: value for key, value in result.items() if key not in ("details", "report")}
        branch, _, model = name.replace("cleaning", "clips").partition("/")
        figures[branch] |= {model: headline} if model else headline
    summary.write_text(json.dumps(figures, indent=1) + "\n")
