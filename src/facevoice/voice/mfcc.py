"""Mel-frequency cepstral coefficients."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import rfft

from facevoice.errors import InputError
from facevoice.voice.settings import SAMPLE_RATE, MfccSettings
from facevoice.voice.signal import as_mono, resample

DEFAULT_MFCC = MfccSettings()
_FFT = 512
_COEFFICIENTS = 13
_FIXED_FLOOR = float(np.finfo(float).eps)
_BLOCK = 64  # Frames at a time: their spectra stay in the cache, and need no fresh memory.


@lru_cache
def _matrices(settings: MfccSettings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The window; the mel filters, then a column that sums all energy; the liftered DCT."""
    count = settings.mel_filters
    band = 2595 * np.log10(1 + np.array([settings.low_hz, settings.high_hz]) / 700)
    hertz = 700 * (10 ** (np.linspace(band[0], band[1], count + 2) / 2595) - 1)
    corners = np.floor((_FFT + 1) * hertz / SAMPLE_RATE)
    low, peak, high = corners[:-2], corners[1:-1], corners[2:]
    bins = np.arange(_FFT // 2 + 1)[:, None]
    rising, falling = (peak - bins) / (peak - low).clip(1), (bins - peak) / (high - peak).clip(1)
    filters = np.hstack([(1 - np.maximum(rising, falling)).clip(0), np.ones_like(bins)]) / _FFT

    order = np.arange(_COEFFICIENTS)
    dct = np.cos(np.pi * np.outer(np.arange(count) + 0.5, order) / count) * np.sqrt(2 / count)
    dct[:, 0] /= np.sqrt(2)
    if settings.lifter:
        dct *= 1 + settings.lifter / 2 * np.sin(np.pi * order / settings.lifter)

    window = (np.hamming if settings.window == "hamming" else np.ones)(settings.window_samples)
    return window.astype(np.float32), filters.astype(np.float32), dct.astype(np.float32)


def _energies(audio: ArrayLike, sample_rate: int, settings: MfccSettings) -> np.ndarray:
    samples = as_mono(audio, sample_rate)
    if not len(samples):
        raise InputError("The audio is empty, so it has no MFCCs.")
    samples = resample(samples, sample_rate)
    window, filters, _ = _matrices(settings)
    size, hop = len(window), settings.hop_samples
    count = 1 + (max(len(samples) - size, 0) + settings.pad_end * (hop - 1)) // hop

    rows = min(count, _BLOCK)
    emphasised = np.empty((rows - 1) * hop + size, np.float32)
    frames = np.ndarray((rows, size), np.float32, emphasised.data, strides=(4 * hop, 4))
    padded = np.zeros((rows, _FFT), np.float32)
    energies = np.empty((count, filters.shape[1]), np.float32)
    for start in range(0, count, rows):
        piece, used = samples[start * hop :][: len(emphasised)], min(rows, count - start)
        emphasised[0] = -settings.pre_emphasis * samples[start * hop - 1] if start else 0
        np.multiply(piece[:-1], -settings.pre_emphasis, out=emphasised[1 : len(piece)])
        emphasised[: len(piece)] += piece
        emphasised[len(piece) :] = 0
        np.multiply(frames[:used], window, out=padded[:used, :size])
        power = np.abs(rfft(padded[:used]))
        power *= power
        np.matmul(power, filters, out=energies[start : start + rows])
    return energies


def _log(energies: np.ndarray, floor: float) -> np.ndarray:
    return np.log(np.maximum(energies, np.float32(floor), out=energies), out=energies)


def log_mel(
    audio: ArrayLike, sample_rate: int, settings: MfccSettings = DEFAULT_MFCC
) -> np.ndarray:
    """The natural log of each frame's mel energies, (frames, filters). No frame looks ahead."""
    return _log(_energies(audio, sample_rate, settings), _FIXED_FLOOR)[:, :-1]


def _slope(rows: np.ndarray) -> np.ndarray:
    wide = np.concatenate([rows[:1], rows[:1], rows, rows[-1:], rows[-1:]])
    return (wide[3:-1] - wide[1:-3]) * 0.05 + (wide[4:] - wide[:-4]) * 0.1


def mfcc(audio: ArrayLike, sample_rate: int, settings: MfccSettings = DEFAULT_MFCC) -> np.ndarray:
    """13 MFCCs with their deltas and delta-deltas: (frames, 39) float32, a frame each 10 ms.

    `audio` is one channel at any rate and gain. c0 is relative to its peak over the clip.
    """
    energies = _energies(audio, sample_rate, settings)
    relative = settings.level == "relative"
    # A floor that follows the clip's level keeps the shape of silence the same at any gain.
    logs = _log(energies, max(1e-10 * energies[:, :-1].max(), 1e-30) if relative else _FIXED_FLOOR)
    cepstra = logs[:, :-1] @ _matrices(settings)[2]
    cepstra[:, 0] = cepstra[:, 0] - cepstra[:, 0].max() if relative else logs[:, -1]
    if not settings.deltas:
        return cepstra
    deltas = _slope(cepstra)
    return np.concatenate([cepstra, deltas, _slope(deltas)], axis=1)


def frame_times(count: int, settings: MfccSettings = DEFAULT_MFCC) -> np.ndarray:
    """The centre of each frame, in seconds from the first sample."""
    return (np.arange(count) * settings.hop_samples + settings.window_samples / 2) / SAMPLE_RATE
