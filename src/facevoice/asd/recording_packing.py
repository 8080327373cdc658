"""Filling the track store from cleaned recordings. The labels come from the speech detector."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np
import pandas as pd

from facevoice.asd.faces import LONGEST_GAP, describe_face, squares_around
from facevoice.asd.store import Origin, PartWriter
from facevoice.media.shards import Shards, Stretch
from facevoice.voice.speech import speech_mask

_SHORTEST_SECONDS = 0.5


def _lone_tracks(stretch: Stretch) -> Iterator[np.ndarray]:
    """The rows of each unbroken run of one face alone. Among several, who speaks is unknown."""
    rows = np.flatnonzero(stretch.alone)
    breaks = (np.diff(stretch.track[rows]) != 0) | (np.diff(stretch.time[rows]) > LONGEST_GAP)
    for run in np.split(rows, np.flatnonzero(breaks) + 1):
        if len(run) and np.ptp(stretch.time[run]) >= _SHORTEST_SECONDS:
            yield run


def _labelled_tracks(stretches: list[Stretch]) -> Iterator[tuple[Stretch, np.ndarray]]:
    for stretch in stretches:
        # Speech that cleaning dropped altogether may be the face's own or not.
        if len(stretch.audio) and (len(stretch.windows) or not len(stretch.speech)):
            yield from ((stretch, rows) for rows in _lone_tracks(stretch))


def pack_person(part: PartWriter, shards: Shards, clips: pd.DataFrame, seconds: float) -> None:
    """Add up to about `seconds` of one person's videos, given their rows of `clips.parquet`."""
    for clip in sorted(clips.itertuples(), key=lambda row: (crc32(row.clip.encode()), row.clip)):
        split = None if pd.isna(clip.split) else clip.split
        tracks = _labelled_tracks(shards.read(clip.clip).stretches)
        for number, (stretch, rows) in enumerate(tracks):
            times, boxes = stretch.time[rows], stretch.box[rows].astype(float)
            crops = stretch.crops[rows]
            heard = times - stretch.start
            part.add(
                Origin(f"{clip.clip}:{number}", clip.file, clip.person, split, clip.file, True),
                describe_face(times, stretch.landmarks[rows], squares_around(boxes), crops),
                boxes=(boxes / np.tile([clip.width, clip.height], 2)).clip(0, 1).round(4),
                widths=boxes[:, 2] - boxes[:, 0],
                labels=speech_mask(stretch.speech, heard) & speech_mask(stretch.windows, heard),
                audio=stretch.audio,
                audio_start=stretch.start,
            )
            seconds -= np.ptp(times)
            if seconds <= 0:
                return
