"""Put the action-unit model into words and figures."""

from pathlib import Path

from facevoice.report.au import describe
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe)
