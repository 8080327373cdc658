"""Cluster people by face and by voice, for each k."""

from pathlib import Path

from facevoice.clusters.clustering import cluster_people, people_table, write_people
from facevoice.clusters.settings import SweepSettings
from facevoice.corpus.people import (
    average_clips,
    choose_face_clips,
    clip_ratios,
    clip_shapes,
    clip_voices,
)
from facevoice.errors import TooLittleData
from facevoice.report.section import open_section
from facevoice.report.sweep import describe_other_sources, describe_sweep

_FIX = (
    "Add people, and give each a subfolder or a name in the sheet. If every file shows someone "
    "else, set one_file_per_person=true."
)


def run(
    *, ratios: Path, landmarks: Path, mfcc: Path, out: Path, settings: SweepSettings, seed: int
) -> None:
    with open_section(out) as section:
        person_of, other_sources = choose_face_clips(ratios)
        clips = {"face": clip_ratios(ratios, person_of), "voice": clip_voices(mfcc)}
        clusterings, skipped = {}, {}
        for modality, values in clips.items():
            try:
                people = average_clips(values)
                clusterings[modality] = cluster_people(modality, people, settings, seed)
            except TooLittleData as reason:
                skipped[modality] = str(reason)
        sources = describe_other_sources(person_of, other_sources)
        if not clusterings:
            raise TooLittleData(" ".join([*skipped.values(), *sources, _FIX]))

        write_people(people_table(clusterings), out / "people.parquet")
        section.notes += sources
        shapes = average_clips(clip_shapes(landmarks, person_of)).values
        describe_sweep(section, clusterings, skipped, shapes, settings)
