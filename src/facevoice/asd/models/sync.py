"""The arithmetic of `sync`: do these lips make this sound?

Two towers turn lips and sound into embeddings, frame by frame. Their similarity near no offset,
against that at other offsets, is the evidence, summed over nearly three seconds. A small head
vetoes it where there is no speech, or where shorter windows disagree.

The functions take `xp`, which is `torch` in training and `numpy` in use, so that scoring a video
needs no torch. Arrays are (tracks, frames, channels), at 25 frames a second.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

Array = Any
Weights = Mapping[str, Array]

RATE = 25
EMBEDDING = 48
TAPS = ((-1, 0, 1), (-2, -1, 0, 1), (-3, -1, 0, 1))
"""The frames that each convolution reads, relative to its own."""
FIXED_AHEAD = 4
"""Frames of look-ahead spent before the windows: the taps, and one for resampling."""
FAR = 8
"""The largest offset, in frames, at which lips and sound are compared."""
_DISCOUNTS = (0.5, 0.45, 0.35, 0.0, 0.35, 0.45, 0.5)
"""Cameras are often a little out of step, so agreement at these offsets counts too, for less."""
NEAR = len(_DISCOUNTS) // 2
_SHARPNESS = 3
WINDOWS = ((4, 4), (12, 0), (0, 12), (45, 21))
"""Frames back and ahead over which evidence is summed. The look-ahead cuts them short."""
MOST_AHEAD = max(ahead for _, ahead in WINDOWS)
BASELINE = 50
"""Frames in the trailing mean that is taken off each input."""


def frames_ahead(look_ahead: float) -> int:
    """How far the windows may reach when a score may look `look_ahead` seconds ahead."""
    return min(max(int(look_ahead * RATE + 1e-6) - FIXED_AHEAD, 0), MOST_AHEAD)


def _pad(xp: ModuleType, x: Array, before: int, after: int) -> Array:
    def zeros(frames: int) -> Array:
        return xp.zeros((x.shape[0], frames, x.shape[2]), dtype=x.dtype, device=x.device)

    return xp.concat([zeros(before), x, zeros(after)], axis=1)


def window_sum(xp: ModuleType, x: Array, back: int, ahead: int) -> Array:
    total = _pad(xp, x, back + 1, ahead).cumsum(1)
    return total[:, back + ahead + 1 :] - total[:, : x.shape[1]]


def neighbours(xp: ModuleType, x: Array, taps: tuple[int, ...]) -> Array:
    """Each frame's neighbours at `taps`, side by side, with zeros beyond the track."""
    padded = _pad(xp, x, -taps[0], taps[-1])
    starts = [tap - taps[0] for tap in taps]
    return xp.concat([padded[:, start : start + x.shape[1]] for start in starts], axis=2)


def _baseline(xp: ModuleType, x: Array, seen: Array) -> Array:
    """The trailing mean. Taking it off takes out the person, the camera and the microphone."""
    return window_sum(xp, x * seen, BASELINE, 0) / window_sum(xp, seen, BASELINE, 0).clip(min=1)


def _linear(weights: Weights, name: str, x: Array) -> Array:
    return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def _tower(
    xp: ModuleType, weights: Weights, name: str, x: Array, dropout: Callable[[Array], Array]
) -> tuple[Array, Array]:
    x = _linear(weights, f"{name}.first", x)
    for layer, taps in enumerate(TAPS):
        x = x + _linear(weights, f"{name}.conv{layer}", neighbours(xp, dropout(x), taps)).clip(
            min=0
        )
    x = _linear(weights, f"{name}.last", x)
    embedding, cues = x[..., :EMBEDDING], x[..., EMBEDDING:]
    # Shorter than a unit vector where there is little to go on, as for a still face.
    return embedding / ((embedding**2).sum(2)[..., None] + 16) ** 0.5, cues


def embed_face(
    xp: ModuleType,
    weights: Weights,
    views: list[tuple[Array, Array]],
    dropout: Callable[[Array], Array] = lambda x: x,
) -> tuple[Array, Array]:
    """Embeddings and cues, from views of a face that each come with where they were seen."""
    parts = [(view - _baseline(xp, view, seen)) * seen for view, seen in views]
    return _tower(xp, weights, "face", xp.concat(parts, axis=2), dropout)


def embed_voice(
    xp: ModuleType, weights: Weights, mel: Array, dropout: Callable[[Array], Array] = lambda x: x
) -> tuple[Array, Array]:
    """Embeddings and cues, from the log-mel rows of each frame."""
    heard = xp.ones_like(mel[..., :1])
    power = _baseline(xp, xp.exp(xp.asarray(mel, dtype=xp.float64)), heard)
    level = xp.asarray(xp.log(power.clip(min=1e-30)), dtype=mel.dtype)
    # Both bounds make the digital silence of a noise gate look like a quiet room.
    mel = (mel - xp.maximum(_baseline(xp, mel, heard), level - 6)).clip(min=-7)
    return _tower(xp, weights, "voice", mel / 2.5, dropout)


def evidence(xp: ModuleType, face: Array, voice: Array) -> Array:
    """Similarity at offsets from -FAR to FAR, less its mean, kept at the later frame of a pair."""
    frames = face.shape[1]
    faces, voices = _pad(xp, face, FAR, 0), _pad(xp, voice, FAR, 0)
    pairs = [(face, voices[:, start : start + frames]) for start in range(FAR + 1)]
    pairs += [(faces[:, start : start + frames], voice) for start in reversed(range(FAR))]
    similarity = xp.stack([(one * other).sum(2) for one, other in pairs], axis=2)
    return similarity - similarity.mean(2)[..., None]


def _soft_maximum(xp: ModuleType, x: Array) -> Array:
    return xp.log(xp.exp(_SHARPNESS * x).sum(2))[..., None] / _SHARPNESS


def judge(xp: ModuleType, weights: Weights, similarity: Array, cues: Array, ahead: int) -> Array:
    """The logit of speaking, (tracks, frames), with windows that reach at most `ahead` frames."""
    discounts = xp.asarray(_DISCOUNTS, dtype=similarity.dtype, device=similarity.device)
    activity = ((similarity**2).mean(2)[..., None] + 1e-4) ** 0.5
    similarity = xp.concat([similarity, activity], axis=2)
    features = [cues, window_sum(xp, cues, 4, min(ahead, 4)) / 8]
    features.append(xp.ones_like(activity) * (ahead / MOST_AHEAD))
    for back, forward in WINDOWS:
        summed = window_sum(xp, similarity, back, min(forward, ahead))
        # As a share of what there was to compare, agreement is alike for all people and cameras.
        amount = summed[..., -1:] + 2
        share = summed[..., :-1] / amount
        in_step = _soft_maximum(xp, share[..., FAR - NEAR : FAR + NEAR + 1] - discounts)
        features += [2 * in_step, 2 * _soft_maximum(xp, share), xp.log(amount) / 2]
    hidden = _linear(weights, "head.first", xp.concat(features, axis=2)).clip(min=0)
    head = _linear(weights, "head.last", hidden)
    veto = xp.logaddexp(xp.zeros_like(head[..., 0]), -head[..., 0] - 2)
    # The longest window decides. Only the large size has a second output, which may overrule it.
    return 6 * (in_step[..., 0] - 0.7) - veto + head[..., 1:].sum(2)
