"""What cleaning keeps of a recording."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from facevoice.face.geometry import CROP_SIZE, POINTS

FACE_ARRAYS = ["time", "track", "person", "box", "landmarks", "alone", "covered", "crops"]
"""The arrays of an excerpt that describe each face before any is chosen."""


def _empty(*shape: int, dtype: type = np.float32) -> Any:
    return field(default_factory=lambda: np.empty((0, *shape), dtype))


@dataclass
class Excerpt:
    """An unbroken piece of a recording, about a window long. Cleaning is only masks over it."""

    start: float = 0.0
    """Seconds in the source at which `audio` begins."""
    audio: np.ndarray = _empty()
    """16 kHz mono at the standard level; empty without sound."""
    speech: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of `audio` in which anyone speaks."""
    windows: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of `audio` that cleaning keeps: the window, less anyone else's speech."""
    doubted: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of the kept speech for which the lips gave no evidence."""
    others: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of speech that were dropped as someone else's."""
    unplaced: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of speech that were dropped because their speaker is unknown."""

    # From here on, a row for each face in each frame.
    time: np.ndarray = _empty(dtype=np.float64)
    """Seconds in the source."""
    track: np.ndarray = _empty(dtype=np.int32)
    """Numbered within the recording; a track may go on in the next excerpt."""
    person: np.ndarray = _empty(dtype=np.int32)
    """Numbered within the recording; all tracks of one face share it. Landmark files have none."""
    box: np.ndarray = _empty(4)
    landmarks: np.ndarray = _empty(POINTS, 2)
    """Mostly NaN for a face in profile."""
    alone: np.ndarray = _empty(dtype=np.bool_)
    """The recording's subject. Unless a sheet points at them, nobody else is in the frame."""
    covered: np.ndarray = _empty(2, dtype=np.bool_)
    """Whether the eyes, and whether the mouth, are hidden. Landmark files can't tell."""
    usable: np.ndarray = _empty(dtype=np.bool_)
    """Alone, uncovered, well formed, and turned no further than can be corrected.

    It is empty, like the next two, if no row of the recording is usable."""
    frontal: np.ndarray = _empty(dtype=np.bool_)
    """Usable, and near enough to frontal for ratios, which correct nothing."""
    kept: np.ndarray = _empty(dtype=np.bool_)
    """Usable, and no near-duplicate of an earlier face."""
    crops: np.ndarray = _empty(CROP_SIZE, CROP_SIZE, dtype=np.uint8)
    """The grey picture of each face. Landmark files have none."""

    def with_faces(self, source: Excerpt, rows: np.ndarray) -> Excerpt:
        """A copy of this one's sound, with some of the source's faces."""
        return replace(self, **{name: getattr(source, name)[rows] for name in FACE_ARRAYS})


@dataclass
class Clip:
    name: str
    """Its `clip` in the public tables."""
    facts: dict[str, Any]
    """Its other columns in `clips.parquet`, such as `width` and `height`."""
    excerpts: list[Excerpt] = field(default_factory=list)
    fingerprint: np.ndarray = _empty()
