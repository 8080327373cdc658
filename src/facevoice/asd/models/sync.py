"""The network of `sync`, for `xp` as in `towers`. It gives the cues that `asd.lag` weighs.

The face and the sound each give an embedding, trained to meet the other's, the odds that it is
speech, and how clear it is.
"""

from types import ModuleType
from typing import NamedTuple

from facevoice.asd.models.inputs import LIP_GAIN, flow_features, mel_features, mouth_features
from facevoice.asd.models.towers import (
    Array,
    Dropout,
    Weights,
    no_dropout,
    previous,
    sigmoid,
    split_embedding,
    tower,
    trailing_mean,
)

_BASELINE, _SPREAD = 24, 75
"""Steps in the trailing mean that is taken off an input, and in the spread that divides it."""
_SPEECH_ALLOWANCE = 2.5  # Log-odds. Under loud music, speech gets a chance of only 0.1 to 0.3.
_RECENT, _INSTANT = 10, 4
MEMORY = _BASELINE + _SPREAD + 7
"""Steps before its own that a cue depends on, the convolutions included."""


class View(NamedTuple):
    values: Array
    seen: Array
    """(tracks, steps, 1): 1 where the values are known, and 0 elsewhere."""


class Cues(NamedTuple):
    embedding: Array
    activity: Array
    """(tracks, steps) log-odds that the lips talk, or that anyone is heard to speak."""
    clarity: Array
    """(tracks, steps) from 0 to 1. A face's times a sound's is how well they should match."""


class _Motion(NamedTuple):
    """A view less its trailing mean, and the mean square of that."""

    values: Array
    power: Array
    seen: Array

    @classmethod
    def of(cls, xp: ModuleType, view: View) -> _Motion:
        values = (view.values - trailing_mean(xp, *view, _BASELINE)) * view.seen
        return cls(values, (values**2).mean(2)[..., None], view.seen)

    def spread(self, xp: ModuleType, steps: int, floor: float) -> Array:
        return (trailing_mean(xp, self.power, self.seen, steps) + floor**2) ** 0.5

    def standardised(self, xp: ModuleType) -> Array:
        return self.values / self.spread(xp, _SPREAD, floor=0.1)


def face_views(xp: ModuleType, lips: View, mouths: View) -> list[View]:
    return [
        View(LIP_GAIN * lips.values, lips.seen),
        View(mouth_features(xp, mouths.values), mouths.seen),
        View(flow_features(xp, mouths.values), mouths.seen * previous(xp, mouths.seen)),
    ]


def read_face(
    xp: ModuleType, weights: Weights, views: list[View], dropout: Dropout = no_dropout
) -> Cues:
    motions = [_Motion.of(xp, view) for view in views]
    # Matching goes by the pattern of the motion alone, whether the mouth opens wide or hardly.
    patterns = xp.concat([motion.standardised(xp) for motion in motions], axis=2)
    embedding, others = split_embedding(tower(xp, weights, "face", patterns, dropout))
    # Talking goes by its size too, so here small motion stays small.
    bounded = [motion.values / motion.spread(xp, _RECENT, floor=0.5) for motion in motions]
    sizes = [xp.log(motion.spread(xp, _INSTANT, floor=0.05)) * motion.seen for motion in motions]
    talking = tower(xp, weights, "talking", xp.concat(bounded + sizes, axis=2), dropout)
    return Cues(embedding, talking[..., 0], sigmoid(xp, others[..., 0] + talking[..., 1]))


def read_sound(
    xp: ModuleType, weights: Weights, feature: str, rows: Array, dropout: Dropout = no_dropout
) -> Cues:
    """From `mel` or `whisper` rows."""
    if feature == "mel":
        embedding, others = split_embedding(
            tower(xp, weights, "mel", mel_features(xp, rows), dropout)
        )
        return Cues(embedding, others[..., 1], sigmoid(xp, others[..., 0]))
    encoded, chance = rows[..., :-1], rows[..., -1].clip(1e-3, 1 - 1e-3)
    view = View(encoded / weights["whisper_spread"], xp.ones_like(rows[..., :1]))
    inputs = dropout(_Motion.of(xp, view).standardised(xp))
    embedding, others = split_embedding(tower(xp, weights, "whisper", inputs, dropout))
    heard = xp.log(chance / (1 - chance)) + _SPEECH_ALLOWANCE
    return Cues(embedding, heard, sigmoid(xp, others[..., 0]))
