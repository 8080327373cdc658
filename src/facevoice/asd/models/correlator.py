"""The floor for every model: how well the opening of the lips follows the audio's energy."""

from collections.abc import Sequence

import numpy as np

from facevoice.asd.data.faces import (
    RATE,
    FaceTrack,
    lip_opening,
    resample,
    step_of_frame,
    step_times,
)
from facevoice.asd.models.towers import window_sum

_WINDOW = 38
"""Steps: 1.5 s, centred as far as the look-ahead allows."""
_STILL_LIPS, _STEADY_SOUND = 0.003, 0.1
"""Spreads below which a signal is taken for noise, whose correlation means nothing."""


class Correlator:
    pixels: tuple[str, ...] = ()
    look_aheads: tuple[float, ...] = (0.2, 0.5, 1.0)

    @staticmethod
    def sound_feature(look_ahead: float) -> str:
        return "mel"

    def logits(
        self, face: FaceTrack, sounds: Sequence[np.ndarray], look_ahead: float
    ) -> np.ndarray:
        steps = step_times(face.times)
        ahead = int(min(look_ahead * RATE - 1, _WINDOW // 2))
        opening, seen = resample(face.times, lip_opening(face.lips), steps)
        lips = opening[None, :, None].astype(float)
        energy = np.log(np.exp(np.stack(sounds), dtype=float).sum(axis=2, keepdims=True))

        def total(x: np.ndarray) -> np.ndarray:
            return window_sum(np, x * seen[None], _WINDOW - 1 - ahead, ahead)

        count = total(np.ones_like(lips)).clip(min=1)

        def covariance(one: np.ndarray, other: np.ndarray) -> np.ndarray:
            return total(one * other) / count - total(one) * total(other) / count**2

        lip_variance = covariance(lips, lips) + _STILL_LIPS**2
        sound_variance = covariance(energy, energy) + _STEADY_SOUND**2
        correlation = covariance(lips, energy) / np.sqrt(lip_variance * sound_variance)
        # Rounding leaves real ties, such as under muted audio, as ties.
        logits = 5 * correlation[..., 0].round(6)
        return logits[:, step_of_frame(face.times)]
