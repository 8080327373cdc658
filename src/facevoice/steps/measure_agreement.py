"""Test whether people who share a face cluster share a voice cluster too."""

from pathlib import Path

import pandas as pd

from facevoice.clusters.agreement import cross_modal_agreement
from facevoice.clusters.settings import AgreementSettings
from facevoice.errors import TooLittleData
from facevoice.report.section import open_section


def run(*, sweep: Path, out: Path, settings: AgreementSettings, seed: int) -> None:
    with open_section(out) as section:
        if not (sweep / "people.parquet").exists():
            raise TooLittleData("The sweep was skipped, so there are no clusters to compare.")
        people = pd.read_parquet(sweep / "people.parquet")
        both = people[["face_cluster", "voice_cluster"]].dropna()
        face, voice = both["face_cluster"], both["voice_cluster"]
        found = cross_modal_agreement(face, voice, settings.permutations, seed=seed)
        section.summary |= {"k_face": face.nunique(), "k_voice": voice.nunique()}
        section.summary |= {k: getattr(found, k) for k in ("n", "ari", "nmi", "ami", "p_value")}
        section.findings.append(f"ARI {found.ari:.2f} over {found.n}, p = {found.p_value:.3g}.")
