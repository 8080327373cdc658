"""What the towers are fed: the mouth and the sound, less the person, camera and microphone."""

from types import ModuleType

from facevoice.asd.data.faces import MOUTH_SHAPE
from facevoice.asd.models.towers import Array, previous, trailing_mean

_HEIGHT, _WIDTH = MOUTH_SHAPE
_CELL = 4  # The side of the squares of mouth pixels that each give one motion.
MOUTH_FEATURES = _HEIGHT * _WIDTH // 2
FLOW_FEATURES = _HEIGHT * _WIDTH // _CELL**2
MEL_BASELINE = 50
"""Steps in the trailing mean that is taken off the log-mel rows."""

# These bring each view's motion in speech to about unit size.
LIP_GAIN, _MOUTH_GAIN, _FLOW_GAIN, _MEL_GAIN = 40, 6, 4, 0.4
_BLACK = 8  # Grey levels that are added before the logarithm, since the darkest are noise.


def mouth_features(xp: ModuleType, mouths: Array) -> Array:
    """Log brightness less its mean, with the left and right halves folded together."""
    half = _WIDTH // 2
    folded = mouths[..., :half] + xp.flip(mouths[..., half:], (-1,))
    bright = xp.log(folded / 2 + _BLACK).reshape(*mouths.shape[:2], -1)
    return _MOUTH_GAIN * (bright - bright.mean(2)[..., None])


def flow_features(xp: ModuleType, mouths: Array) -> Array:
    """How each part of the mouth moved since the step before, against the whole of it.

    This is Lucas and Kanade's estimate, taken downwards and outwards apart, and folded.
    """

    def over_mouth(x: Array) -> Array:
        return x.mean((2, 3))[..., None, None]

    def over_cells(x: Array) -> Array:
        return x.reshape(*x.shape[:2], -1, _CELL, _WIDTH // _CELL, _CELL).mean((3, 5))

    now = xp.log(mouths + _BLACK)
    before = previous(xp, now)
    change = now - before - over_mouth(now - before)
    slopes = (xp.gradient((now + before) / 2, axis=axis) for axis in (2, 3))
    flows = []
    for slope, mirror_sign in zip(slopes, (1, -1), strict=True):
        slope = slope[0] if isinstance(slope, tuple) else slope  # As torch gives it.
        # The second term keeps a cell with no edges from giving wild speeds.
        texture = over_cells(slope**2) + 0.3 * over_mouth(slope**2) + 1e-5
        flow = over_cells(slope * change) / texture
        flow = flow - over_mouth(flow)
        half = flow.shape[3] // 2
        folded = flow[..., :half] + mirror_sign * xp.flip(flow[..., half:], (-1,))
        flows.append(folded.reshape(*mouths.shape[:2], -1))
    return _FLOW_GAIN * xp.concat(flows, axis=2)


def mel_features(xp: ModuleType, mel: Array) -> Array:
    """Log-mel rows less their trailing mean."""
    everywhere = xp.ones_like(mel[..., :1])
    power = xp.exp(xp.asarray(mel, dtype=xp.float64))
    mean_power = trailing_mean(xp, power, everywhere, MEL_BASELINE)
    level = xp.asarray(xp.log(mean_power.clip(min=1e-30)), dtype=mel.dtype)
    # Both bounds make the digital silence of a noise gate look like a quiet room.
    baseline = xp.maximum(trailing_mean(xp, mel, everywhere, MEL_BASELINE), level - 6)
    return _MEL_GAIN * (mel - baseline).clip(min=-7)
