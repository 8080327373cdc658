"""Scoring with a `sync` checkpoint of format version 1, which goes by agreement alone.

Similarity near no offset, against that at other offsets, is summed over nearly three seconds. A
small head vetoes it where there is no speech, or where shorter windows disagree.
"""

from collections.abc import Sequence

import numpy as np

from facevoice.asd.data.faces import FaceTrack, step_of_frame, step_times
from facevoice.asd.models.inputs import (
    LIP_GAIN,
    MEL_BASELINE,
    MOUTH_FEATURES,
    mel_features,
    mouth_features,
)
from facevoice.asd.models.sync_scorer import CropReader, steps_ahead, view_at
from facevoice.asd.models.towers import (
    Weights,
    linear,
    pad,
    split_embedding,
    tower,
    trailing_mean,
    window_sum,
)

_FAR = 8
"""The largest offset, in steps, at which lips and sound are compared."""
_DISCOUNTS = np.array([0.5, 0.45, 0.35, 0.0, 0.35, 0.45, 0.5], np.float32)
"""Agreement at the nearest offsets counts too, for less."""
_NEAR = len(_DISCOUNTS) // 2
_SHARPNESS = 3
_WINDOWS = ((4, 4), (12, 0), (0, 12), (45, 21))
"""Steps back and ahead over which evidence is summed. The look-ahead cuts them short."""
_MOST_AHEAD = 21
_AGREEMENT_GAIN, _AGREEMENT_OF_SPEECH = 6, 0.7


def _similarity(face: np.ndarray, voice: np.ndarray) -> np.ndarray:
    """At offsets from -_FAR to _FAR, less its mean, kept at the later step of a pair."""
    steps = face.shape[1]
    faces, voices = pad(np, face, _FAR, 0), pad(np, voice, _FAR, 0)
    pairs = [(face, voices[:, start : start + steps]) for start in range(_FAR + 1)]
    pairs += [(faces[:, start : start + steps], voice) for start in reversed(range(_FAR))]
    similarity = np.stack([(one * other).sum(2) for one, other in pairs], axis=2)
    return similarity - similarity.mean(2, keepdims=True)


def _soft_maximum(x: np.ndarray) -> np.ndarray:
    return np.log(np.exp(_SHARPNESS * x).sum(2, keepdims=True)) / _SHARPNESS


class SyncV1Scorer:
    look_aheads: tuple[float, ...] = (0.2, 0.5, 1.0)

    def __init__(self, weights: Weights, read_crops: CropReader | None = None) -> None:
        self._weights, self._read_crops = weights, read_crops
        self.pixels: tuple[str, ...] = ("mouths", "crops") if read_crops else ("mouths",)

    @staticmethod
    def sound_feature(look_ahead: float) -> str:
        return "mel"

    def logits(
        self, face: FaceTrack, sounds: Sequence[np.ndarray], look_ahead: float
    ) -> np.ndarray:
        lips, face_cues = split_embedding(tower(np, self._weights, "face", self._inputs(face)))
        mel = mel_features(np, np.stack(sounds))
        voices, voice_cues = split_embedding(tower(np, self._weights, "voice", mel))
        cues = np.concat([face_cues.repeat(len(sounds), axis=0), voice_cues], axis=2)
        ahead = min(steps_ahead(look_ahead), _MOST_AHEAD)
        logits = self._judge(_similarity(lips, voices), cues, ahead)
        return logits[:, step_of_frame(face.times)].astype(float)

    def _inputs(self, face: FaceTrack) -> np.ndarray:
        if face.mouths is None:
            mouths = np.full((len(face.times), MOUTH_FEATURES), np.nan)
        else:
            mouths = mouth_features(np, face.mouths[None].astype(np.float32))[0]
        by_frame = [LIP_GAIN * face.lips, mouths]
        if self._read_crops and face.crops is not None:
            by_frame.append(self._read_crops(face.crops))
        views = [view_at(step_times(face.times), face.times, values) for values in by_frame]
        centred = [(x - trailing_mean(np, x, seen, MEL_BASELINE)) * seen for x, seen in views]
        return np.concat(centred, axis=2)

    def _judge(self, similarity: np.ndarray, cues: np.ndarray, ahead: int) -> np.ndarray:
        activity = ((similarity**2).mean(2, keepdims=True) + 1e-4) ** 0.5
        similarity = np.concat([similarity, activity], axis=2)
        features = [cues, window_sum(np, cues, 4, min(ahead, 4)) / 8]
        features.append(np.full_like(activity, ahead / _MOST_AHEAD))
        for back, forward in _WINDOWS:
            summed = window_sum(np, similarity, back, min(forward, ahead))
            amount = summed[..., -1:] + 2
            share = summed[..., :-1] / amount
            in_step = _soft_maximum(share[..., _FAR - _NEAR : _FAR + _NEAR + 1] - _DISCOUNTS)
            features += [2 * in_step, 2 * _soft_maximum(share), np.log(amount) / 2]
        hidden = linear(self._weights, "head.first", np.concat(features, axis=2)).clip(min=0)
        head = linear(self._weights, "head.last", hidden)
        veto = np.logaddexp(0, -head[..., 0] - 2)
        # The longest window decides. Only the large size has a second output, to overrule it.
        agreement = _AGREEMENT_GAIN * (in_step[..., 0] - _AGREEMENT_OF_SPEECH)
        return agreement - veto + head[..., 1:].sum(2)
