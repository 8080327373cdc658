"""Put the worked example on uneven sampling into words and figures."""

from pathlib import Path

from facevoice.report.ltc_sinusoids import describe
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe)
