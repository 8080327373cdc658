"""Compare a study's variants."""

import json
from pathlib import Path
from typing import Any

from facevoice.pipeline.branches import BRANCHES
from facevoice.pipeline.provenance import variant_labels
from facevoice.report.section import open_section, read_result
from facevoice.report.study import describe_study, estimate_rows


def _training_seconds(folder: Path) -> float | None:
    timings = folder / "timings.json"
    return json.loads(timings.read_bytes()).get("training_seconds") if timings.exists() else None


def _branches_in(summary: dict[str, Any]) -> list[str]:
    """The folders of the branches that gave figures."""
    given = [branch for branch in BRANCHES if "skipped" not in summary[branch]]
    models = [f"asd/{model}" for model in summary["asd"]]
    return [folder for branch in given for folder in (models if branch == "asd" else [branch])]


def run(*, summaries: list[Path], out: Path, variants: list[dict[str, Any]]) -> None:
    """Each of `variants` has its `changes` and its `seed`."""
    rows, gathered = [], [json.loads(path.read_bytes()) for path in summaries]
    labels = variant_labels([variant["changes"] for variant in variants])
    for path, summary, variant, label in zip(summaries, gathered, variants, labels, strict=True):
        for branch in _branches_in(summary):
            folder = path.parent / branch
            seconds = _training_seconds(folder)
            rows += estimate_rows(label, variant["seed"], branch, read_result(folder), seconds)
    with open_section(out) as section:
        describe_study(section, rows, gathered)
