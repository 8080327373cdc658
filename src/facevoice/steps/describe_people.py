"""Write `people.csv`, and find what the spaces and their clusters follow."""

from pathlib import Path

import pandas as pd

from facevoice.clusters.clustering import MODALITIES
from facevoice.clusters.explanation import explain_clusters, explain_space
from facevoice.corpus.feature_tables import MEASURES
from facevoice.corpus.person_table import PersonTable
from facevoice.errors import TooLittleData
from facevoice.io.findings import open_findings
from facevoice.io.parquet import read_frame
from facevoice.io.spreadsheet import write_csv

_CLUSTER_COLUMNS = ["face_cluster", "voice_cluster", "face_outlier", "voice_outlier"]


def _factors(table: PersonTable) -> dict[str, dict[str, pd.DataFrame]]:
    labels = {name: label for name, label in table.labels.items() if label.is_shared}
    return {
        "named measure": {MEASURES[name]: table.named_measures[[name]] for name in MEASURES},
        "column of the sheet": {name: label.regressors() for name, label in labels.items()},
        "recording": table.conditions,
    }


def _differences(clusters: pd.Series, table: PersonTable) -> pd.DataFrame:
    by_kind = {kind: explain_clusters(clusters, each) for kind, each in _factors(table).items()}
    rows = pd.concat(by_kind, names=["kind", "factor"]).rename("strength").reset_index()
    return rows.sort_values("strength", ascending=False, kind="stable")


def run(
    *, clips: Path, sheet: Path, shapes: Path, measures: Path, sweep: Path, people: Path, out: Path
) -> None:
    table, swept = PersonTable(clips, sheet, shapes, measures), pd.DataFrame()
    if (sweep / "people.parquet").exists():
        swept = read_frame(sweep / "people.parquet").set_index("person")
    clusters = swept.reindex(columns=_CLUSTER_COLUMNS).astype("Int32")
    write_csv(table.tidy(dict(clusters.items())), people, digits=6)
    with open_findings(out) as findings:
        if swept.empty:
            raise TooLittleData("There are no clusters to explain.")
        differences, shares = {}, {}
        for modality in MODALITIES:
            if len(own := swept.dropna(subset=f"{modality}_cluster")):
                shares[modality] = explain_space(own[f"{modality}_point"], table.conditions)
                differences[modality] = _differences(own[f"{modality}_cluster"], table)
        findings.update(differences=differences, shares=shares)
