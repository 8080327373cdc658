"""Put the relations into words and figures."""

from pathlib import Path

from facevoice.report.relations import describe_relations
from facevoice.report.section import render


def run(*, found: Path, out: Path) -> None:
    render(found, out, describe_relations)
