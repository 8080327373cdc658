"""Scoring a track with `sync`, in NumPy."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np

from facevoice.asd.data.faces import MOUTH_SHAPE, FaceTrack, resample, step_of_frame, step_times
from facevoice.asd.models import sync

MOUTH_FEATURES = MOUTH_SHAPE[0] * MOUTH_SHAPE[1] // 2
LIP_GAIN = 40
"""Brings the lips' motion in speech to about unit size."""


def mouth_features(xp: ModuleType, mouths: sync.Array) -> sync.Array:
    """Log brightness less its mean, with the left and right halves folded together."""
    half = MOUTH_SHAPE[1] // 2
    folded = mouths[..., :half] + xp.flip(mouths[..., half:], (-1,))
    bright = xp.log(folded / 2 + 8).reshape(*mouths.shape[:2], -1)
    return 6 * (bright - bright.mean(2)[..., None])


class SyncScorer:
    pixels: tuple[str, ...] = ("mouths",)
    hears = "mel"
    look_aheads: tuple[float, ...] = (0.2, 0.5, 1.0)

    def __init__(self, weights: sync.Weights) -> None:
        self.weights = weights

    def logits(
        self,
        face: FaceTrack,
        sounds: Sequence[np.ndarray],
        look_ahead: float,
        looks: np.ndarray | None = None,
    ) -> np.ndarray:
        """`looks` is what the large size made of each crop."""
        steps = step_times(face.times)

        def view(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            resampled, seen = resample(face.times, values, steps)
            return resampled[None], seen[None]

        if face.mouths is None:
            mouths = np.full((len(face.times), MOUTH_FEATURES), np.nan)
        else:
            mouths = mouth_features(np, face.mouths[None].astype(np.float32))[0]
        views = [
            view(LIP_GAIN * face.lips),
            view(mouths),
            *([] if looks is None else [view(looks)]),
        ]
        seen, face_cues = sync.embed_face(np, self.weights, views)
        heard, voice_cues = sync.embed_voice(np, self.weights, np.stack(sounds))
        cues = np.concat([face_cues.repeat(len(sounds), axis=0), voice_cues], axis=2)
        similarity = sync.evidence(np, seen, heard)
        logits = sync.judge(np, self.weights, similarity, cues, sync.frames_ahead(look_ahead))
        return logits[:, step_of_frame(face.times)].astype(float)
