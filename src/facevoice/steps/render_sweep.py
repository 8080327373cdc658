"""Put the k-sweep into words and figures."""

from pathlib import Path

from facevoice.report.section import render
from facevoice.report.sweep import describe_people_sweep


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe_people_sweep)
