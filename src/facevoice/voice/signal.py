"""Checks, resampling and levels of mono audio."""

from math import gcd

import numpy as np
from numpy.typing import ArrayLike

from facevoice.errors import InputError
from facevoice.voice.settings import SAMPLE_RATE

LEVEL_FRAME_S = 0.02
STANDARD_LEVEL = 0.2
SILENT_LEVEL = 3e-5  # About the dither of 16-bit audio.


def as_mono(audio: ArrayLike, sample_rate: float) -> np.ndarray:
    """The audio as a 1-D array, or an error that says why it is not audio."""
    samples = np.asarray(audio)
    if samples.ndim != 1 or samples.dtype.kind not in "fiu":
        raise InputError(
            f"Audio must be one channel of numbers, but this is {samples.dtype} of shape "
            f"{samples.shape}. Pick a channel or average them."
        )
    if not (sample_rate >= 1000 and float(sample_rate).is_integer()):
        raise InputError(f"The sample rate must be a whole number of Hz, not {sample_rate}.")
    if samples.size and not np.isfinite([samples.min(), samples.max()]).all():
        raise InputError("The audio holds NaN or infinite samples. Remove or replace them.")
    return samples


def resample(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """Float32 samples at 16 kHz."""
    audio = audio.astype(np.float32, copy=False)
    if sample_rate == SAMPLE_RATE:
        return audio
    from scipy.signal import resample_poly  # Slow to import, and the pipeline never needs it.

    common = gcd(int(sample_rate), SAMPLE_RATE)
    return resample_poly(audio, SAMPLE_RATE // common, int(sample_rate) // common)


def frame_samples(sample_rate: int) -> int:
    return round(LEVEL_FRAME_S * sample_rate)


def frame_levels(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    """The RMS of each 20 ms, about its own mean so that a DC offset is not sound."""
    size = frame_samples(sample_rate)
    whole = len(audio) // size * size
    levels = audio[:whole].reshape(-1, size).std(axis=1)
    return np.append(levels, audio[whole:].std()) if whole < len(audio) else levels


def loud_level(levels: np.ndarray) -> float:
    """The level of the loudest frames, past the few that a click or a knock could fill."""
    sounding = np.sort(levels[levels > 0])
    return float(sounding[-1 - min(9, len(sounding) // 10)]) if len(sounding) else 0.0


def standard_gain(levels: np.ndarray) -> float:
    """The gain that brings a recording to the standard level; zero if it is silent."""
    level = loud_level(levels)
    return STANDARD_LEVEL / level if level > SILENT_LEVEL else 0.0


def at_standard_level(audio: np.ndarray, sample_rate: int = SAMPLE_RATE) -> np.ndarray:
    samples = audio.astype(np.float32, copy=False)
    return samples * np.float32(standard_gain(frame_levels(samples, sample_rate)))
