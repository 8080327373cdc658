"""What every model offers to evaluation and to detection."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from facevoice.asd.data.faces import FaceTrack


class Scorer(Protocol):
    pixels: tuple[str, ...]
    """Those of a face's `mouths` and `crops` that it reads."""
    look_aheads: tuple[float, ...]
    """The look-aheads, in seconds, at which its threshold is picked. The last is its longest."""

    def sound_feature(self, look_ahead: float) -> str:
        """`mel`, `mfcc` or `whisper`: the rows of a track's sound that it reads."""

    def logits(
        self, face: FaceTrack, sounds: Sequence[np.ndarray], look_ahead: float
    ) -> np.ndarray:
        """How sure it is that the face speaks each of the sounds: (sounds, frames)."""
