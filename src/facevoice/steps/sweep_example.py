"""Sweep k over the worked example's synthetic faces."""

from pathlib import Path

import numpy as np

from facevoice.clusters.clustering import cluster_people, people_table, write_people
from facevoice.clusters.settings import SweepSettings
from facevoice.corpus.people import People
from facevoice.demo.k_selection import example_faces
from facevoice.face.ratios import ratio_features
from facevoice.io.findings import open_findings


def run(*, out: Path, settings: SweepSettings, seed: int) -> None:
    with open_findings(out) as findings:
        shapes = example_faces(seed)
        values = shapes
        if not settings.is_pose_free:
            values = ratio_features(shapes.reshape(len(shapes), 2, -1).mT)
        names = [f"{number:03}" for number in range(len(shapes))]
        faces = cluster_people("face", People(names, values, np.ones(len(names))), settings, seed)
        write_people(people_table({"face": faces}), out / "people.parquet")
        findings.update(faces=faces, shapes=shapes, settings=settings)
