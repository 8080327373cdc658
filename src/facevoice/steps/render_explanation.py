"""Put what explains the clusters into words and figures."""

from pathlib import Path

from facevoice.report.explanation import describe_explanation
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe_explanation)
