"""The worked example of the LTC against a GRU on unevenly sampled sinusoids."""

from pathlib import Path

from facevoice.demo.sinusoids import compare
from facevoice.ltc.settings import LtcSettings
from facevoice.report.ltc_sinusoids import describe
from facevoice.report.section import open_section


def run(*, out: Path, settings: LtcSettings, seed: int, scratch: Path) -> None:
    with open_section(out) as section:
        describe(section, compare(settings, seed, scratch), settings)
