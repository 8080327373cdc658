"""What a face's lips say at each step of the sound."""

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.faces import LONGEST_GAP, RATE
from facevoice.face.geometry import OUTER_EYE_CORNERS
from facevoice.face.pose import head_pose

_SURELY_SPEAKS = 0.9
_SUPPORT = {0.0: -1.0, 0.2: 0.0, 0.5: 0.1, 1.0: 1.0}
"""By the chance of a turn. Lips that talk under crosstalk match poorly, and get about 0.3."""
_SMALLEST_EYE_DISTANCE = 16  # Pixels, below which still lips are no evidence.
_WIDEST_YAW = 60.0  # Degrees.


def is_readable(landmarks: np.ndarray) -> np.ndarray:
    """Whether each of (n, 68, 2) faces has a mesh, and shows its lips large and from the front."""
    left, right = (landmarks[:, corner] for corner in OUTER_EYE_CORNERS)
    is_large = np.linalg.norm(right - left, axis=1) >= _SMALLEST_EYE_DISTANCE
    return is_large & (np.abs(head_pose(landmarks)[:, 0]) <= _WIDEST_YAW)


class Lips(NamedTuple):
    """One face at each step of the sound, from the step `first` on."""

    turn: np.ndarray
    """The chance that it is this face's turn; NaN where it is out of view."""
    readable: np.ndarray
    """Whether it is large and clear enough for still lips to be evidence."""
    first: int = 0

    @classmethod
    def of_frames(
        cls, times: np.ndarray, turn: np.ndarray, readable: np.ndarray, steps: int
    ) -> Lips:
        """Each step takes the frame that is nearest, once `times` have had their lag added."""
        order = np.argsort(times, kind="stable")
        first = min(max(floor((times.min() - LONGEST_GAP) * RATE), 0), steps)
        end = min(ceil((times.max() + LONGEST_GAP) * RATE), steps)
        middles = (np.arange(first, end) + 0.5) / RATE
        nearest = order[np.interp(middles, times[order], np.arange(len(times))).round().astype(int)]
        seen = np.abs(middles - times[nearest]) <= LONGEST_GAP / 2
        return cls(np.where(seen, turn[nearest], np.nan), seen & readable[nearest], first)

    @classmethod
    def joined(cls, tracks: Iterable[Lips], steps: int) -> Lips:
        """One person's tracks, over all of the sound."""
        turn, readable = np.full(steps, np.nan, np.float32), np.zeros(steps, bool)
        for track in tracks:
            span = slice(track.first, track.first + len(track.turn))
            turn[span] = np.fmax(turn[span], track.turn)
            readable[span] |= track.readable
        return cls(turn, readable)

    @property
    def seen(self) -> np.ndarray:
        return np.isfinite(self.turn)

    @property
    def support(self) -> np.ndarray:
        """From -1, surely silent, to 1, surely speaking. Zero where the lips tell nothing."""
        support = np.nan_to_num(np.interp(self.turn, [*_SUPPORT], [*_SUPPORT.values()]))
        return np.where(self.readable, support, support.clip(min=0))

    @property
    def sure_steps(self) -> int:
        """For how long it is surely this face's turn."""
        return int(np.sum(self.turn > _SURELY_SPEAKS))
