"""The worked example of the LTC against a GRU on unevenly sampled sinusoids."""

from pathlib import Path

from facevoice.demo.sinusoids import compare
from facevoice.io.findings import open_findings
from facevoice.ltc.settings import LtcSettings


def run(*, out: Path, settings: LtcSettings, seed: int, scratch: Path) -> None:
    with open_findings(out) as findings:
        findings.update(trials=compare(settings, seed, scratch), settings=settings)
