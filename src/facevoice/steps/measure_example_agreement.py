"""Test the worked example's face clusters against its related and its random voices."""

from pathlib import Path

from facevoice.clusters.agreement import cross_modal_agreement
from facevoice.clusters.settings import AgreementSettings
from facevoice.demo.k_selection import example_voices
from facevoice.io.findings import open_findings
from facevoice.io.parquet import open_table


def run(*, sweep: Path, out: Path, settings: AgreementSettings, seed: int) -> None:
    with open_findings(out) as findings:
        people = open_table(sweep / "people.parquet").read().to_pandas()
        tests = {
            name: {
                choice: cross_modal_agreement(
                    people[f"face_{choice}"], voices, settings.permutations, seed=seed
                )
                for choice in ("cluster", "by_silhouette", "by_combined")
            }
            for name, voices in example_voices(seed).items()
        }
        findings.update(tests=tests, settings=settings)
