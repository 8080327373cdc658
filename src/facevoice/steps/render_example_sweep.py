"""Put the worked example's sweep into words and figures."""

from pathlib import Path

from facevoice.report.k_selection import describe_example_sweep
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe_example_sweep)
