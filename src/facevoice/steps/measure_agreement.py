"""Test whether people who share a face cluster share a voice cluster too."""

from pathlib import Path

import pandas as pd

from facevoice.clusters.assessment import assess, pair_people
from facevoice.clusters.settings import AgreementSettings
from facevoice.clusters.strata import find_strata, sheet_columns
from facevoice.errors import TooLittleData
from facevoice.io.parquet import open_table
from facevoice.report.agreement import describe_agreement
from facevoice.report.section import open_section, read_result


def _read(path: Path) -> pd.DataFrame:
    return open_table(path).read().to_pandas()


def run(
    *, sweep: Path, clips: Path, sheet: Path, out: Path, settings: AgreementSettings, seed: int
) -> None:
    rows = _read(sheet)
    columns = sheet_columns(rows, settings.strata)
    with open_section(out) as section:
        if reason := read_result(sweep).get("skipped"):
            raise TooLittleData(f"There are no clusters to compare. {reason}")
        pairing = pair_people(_read(sweep / "people.parquet").set_index("person"))
        factors = find_strata(pairing.people.index, _read(clips), rows, columns)
        describe_agreement(section, assess(pairing, factors, settings, seed), settings)
