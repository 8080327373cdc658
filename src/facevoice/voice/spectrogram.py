"""The mel spectrogram that both pretrained encoders read: librosa's, with Slaney's filters."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft, rfftfreq

from facevoice.voice.settings import SAMPLE_RATE

HOP = 160
_WINDOW = np.hanning(401)[:-1].astype(np.float32)
# Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000, 15, np.log(6.4) / 27


@cache
def _filters(bands: int) -> np.ndarray:
    """(frequencies, bands): triangles of equal area."""
    highest = _KNEE_MEL + np.log(SAMPLE_RATE / 2 / _KNEE_HZ) / _LOG_STEP
    above_knee = np.linspace(0, highest, bands + 2) - _KNEE_MEL
    linear, logarithmic = 1 + above_knee / _KNEE_MEL, np.exp(_LOG_STEP * above_knee)
    corners = _KNEE_HZ * np.where(above_knee < 0, linear, logarithmic)
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    hertz = rfftfreq(len(_WINDOW), 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return (triangles.clip(0) * 2 / (high - low)).astype(np.float32)


def mel_power(audio: np.ndarray, bands: int) -> np.ndarray:
    """(1 + samples // 160, bands): the power in 25 ms centred on every 10 ms of 16 kHz audio."""
    padded = np.pad(audio.astype(np.float32, copy=False), len(_WINDOW) // 2)
    frames = sliding_window_view(padded, len(_WINDOW))[::HOP]
    return np.abs(rfft(frames * _WINDOW)) ** 2 @ _filters(bands)
