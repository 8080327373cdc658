"""Cluster people by face and by voice, for each k."""

from pathlib import Path

from facevoice.clusters.clustering import cluster_people, people_table, write_people
from facevoice.clusters.settings import SweepSettings
from facevoice.corpus.feature_tables import read_band
from facevoice.corpus.people import (
    average_clips,
    choose_face_clips,
    clip_ratios,
    clip_shapes,
    clip_voices,
)
from facevoice.errors import TooLittleData
from facevoice.io.findings import open_findings
from facevoice.io.parquet import read_frame

_OTHER_SOURCES = (
    "Landmarks came from several extractors, and only the one that covers most people was used."
)
_FIX = (
    "Add people, and give each a subfolder or a name in the sheet. If every file shows someone "
    "else, set one_file_per_person=true."
)


def run(
    *,
    ratios: Path,
    shapes: Path,
    mfcc: Path,
    measures: Path,
    band: Path,
    out: Path,
    settings: SweepSettings,
    seed: int,
) -> None:
    with open_findings(out) as findings:
        table, read = (shapes, clip_shapes) if settings.is_pose_free else (ratios, clip_ratios)
        person_of, other_sources = choose_face_clips(table)
        clips = {"face": read(table, person_of), "voice": clip_voices(mfcc, measures)}
        clusterings, skipped = {}, {}
        for modality, values in clips.items():
            try:
                people = average_clips(values)
                clusterings[modality] = cluster_people(modality, people, settings, seed)
            except TooLittleData as reason:
                skipped[modality] = str(reason)
        if not clusterings:
            reasons = [*skipped.values(), *([_OTHER_SOURCES] if len(other_sources) else []), _FIX]
            raise TooLittleData(" ".join(reasons))

        write_people(people_table(clusterings), out / "people.parquet")
        findings.update(
            clusterings=clusterings,
            skipped=skipped,
            shapes=average_clips(clip_shapes(shapes, person_of)).values,
            settings=settings,
            person_of=person_of,
            other_sources=other_sources,
            band=read_band(band),
            in_band=read_frame(measures, ["person", "in_band"]),
        )
