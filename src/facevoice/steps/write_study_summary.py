"""Gather the comparison of a study's variants, and their own summaries, into `summary.json`."""

import json
from pathlib import Path

from facevoice.io.json_files import write_json
from facevoice.steps.write_summary import headline_of


def run(*, study: Path, summaries: list[Path], summary: Path) -> None:
    variants = {path.parent.name: json.loads(path.read_bytes()) for path in summaries}
    clips = next(iter(variants.values()))["clips"]
    write_json({"clips": clips, **headline_of(study), "variants": variants}, summary)
