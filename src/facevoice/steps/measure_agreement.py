"""Test whether people who share a face cluster share a voice cluster too."""

from pathlib import Path

from facevoice.clusters.assessment import assess, pair_people
from facevoice.clusters.settings import AgreementSettings
from facevoice.corpus.labels import named_columns
from facevoice.corpus.person_table import compared_clips
from facevoice.corpus.strata import find_strata
from facevoice.errors import TooLittleData
from facevoice.io.findings import open_findings, read_findings
from facevoice.io.parquet import read_frame


def run(
    *,
    sweep: Path,
    clips: Path,
    sheet: Path,
    measures: Path,
    out: Path,
    settings: AgreementSettings,
    seed: int,
) -> None:
    rows = read_frame(sheet)
    columns = named_columns(rows, "agreement.strata", settings.strata)
    with open_findings(out) as findings:
        try:
            read_findings(sweep)
        except TooLittleData as reason:
            raise TooLittleData(f"There are no clusters to compare. {reason}") from None
        pairing = pair_people(read_frame(sweep / "people.parquet").set_index("person"))
        factors = find_strata(pairing.people.index, compared_clips(clips, measures), rows, columns)
        findings.update(found=assess(pairing, factors, settings, seed), settings=settings)
