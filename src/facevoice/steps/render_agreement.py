"""Put the tests of agreement into words and figures."""

from pathlib import Path

from facevoice.report.agreement import describe_agreement
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe_agreement)
