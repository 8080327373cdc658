"""Whether two clips hold the same stretch of one recording, by their sound or by their motion."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import uniform_filter1d

from facevoice.cleaning.fingerprints import dropped_speech, kept_speech, thumbnail
from facevoice.corpus.clip import Clip
from facevoice.voice.settings import SAMPLE_RATE

SOUND_ARRAYS = ["audio", "speech", "windows"]
MOTION_ARRAYS = ["time", "landmarks", "alone"]
_SAME_WAVE, _SAME_FACE = 0.9, 0.9
_MOST_OF_IT = 0.5
_MOTION_RATE = 30
_FASTEST_FRAMES, _SLOWEST_FRAMES = 3, 31  # Faster is the mesh's noise; slower is alike in all.
_LEAST_SPEECH_S, _LEAST_MOTION_S = 0.5, 1.5
_LONGEST_STEP_S = 0.2


class Motion(NamedTuple):
    """An unbroken run of frames with a face, at an even rate and less its slow drift."""

    start: float
    head: np.ndarray
    """(2, frames): where the face is."""
    shape: np.ndarray
    """(136, frames): its landmarks, from there."""


def _wave_match(first: np.ndarray, second: np.ndarray) -> float:
    """The peak of the cross-correlation, with all bands of telephone speech weighed alike."""
    size = next_fast_len(len(first) + len(second), real=True)
    band = slice(size * 100 // SAMPLE_RATE, size * 3600 // SAMPLE_RATE)
    spectra = np.zeros((2, size // 2 + 1), np.complex64)
    for spectrum, audio in zip(spectra, (first, second), strict=True):
        part = rfft(audio, size)[band]
        part /= np.sqrt(np.abs(part) + 1e-12)
        spectrum[band] = part / max(np.linalg.norm(part), 1e-12)
    return float(np.abs(irfft(spectra[0] * spectra[1].conj(), size)).max() * size / 2)


def _shared_speech(first: Clip, second: Clip, offset: float) -> Iterator[list[np.ndarray]]:
    """Both clips' sound, wherever one kept speech and the other did not drop it.

    The other need not have heard it: re-encoding is enough to hide faint speech from the detector.
    """
    for one in first.excerpts:
        for other in second.excerpts:
            shift = round((one.start + offset - other.start) * SAMPLE_RATE)
            begin, end = max(0, -shift), min(len(one.audio), len(other.audio) - shift)
            if begin < end:
                here, there = slice(begin, end), slice(begin + shift, end + shift)
                kept = kept_speech(one)[here] | kept_speech(other)[there]
                dropped = dropped_speech(one)[here] | dropped_speech(other)[there]
                if (shared := kept & ~dropped).any():
                    yield [one.audio[here][shared], other.audio[there][shared]]


def sound_the_same(first: Clip, second: Clip, offset: float) -> bool:
    """`offset` takes a time in the first to the second. A shared jingle or prompt is not enough."""
    matched = compared = 0
    for one, other in _shared_speech(first, second, offset):
        compared += len(one)
        matched += len(one) * (_wave_match(one, other) >= _SAME_WAVE)
    shorter = min(clip.facts["speech_seconds"] for clip in (first, second))
    least = min(_LEAST_SPEECH_S, _MOST_OF_IT * shorter) * SAMPLE_RATE
    return matched > max(least, _MOST_OF_IT * compared)


def _of_subject(clip: Clip, array: str) -> np.ndarray:
    """The rows of one of the excerpts' arrays that are the recording's subject."""
    return np.concatenate([getattr(e, array)[e.alone] for e in clip.excerpts if len(e.alone)])


def look_different(first: Clip, second: Clip, offset: float) -> bool:
    """Whether they show two faces at the same moments, as two cameras in one room do."""
    shown = []
    for clip, shift in ((first, offset), (second, 0)):
        moments = np.round((_of_subject(clip, "time") + shift) / _LONGEST_STEP_S)
        shown.append((moments, _of_subject(clip, "crops")))
    shared = np.intersect1d(shown[0][0], shown[1][0])
    if not len(shared):
        return True
    one, other = (thumbnail(crops[np.isin(moments, shared)]) for moments, crops in shown)
    return bool(one @ other < _SAME_FACE)


def _evened(ticks: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    paths = values.reshape(len(times), -1).T
    even = np.array([np.interp(ticks, times, path) for path in paths], np.float32)
    return uniform_filter1d(even, _FASTEST_FRAMES) - uniform_filter1d(even, _SLOWEST_FRAMES)


def motions(clip: Clip) -> list[Motion]:
    times, points = _of_subject(clip, "time"), _of_subject(clip, "landmarks")
    meshed = np.flatnonzero(np.isfinite(points).all(axis=(1, 2)))
    order = meshed[np.argsort(times[meshed], kind="stable")]
    found = []
    for run in np.split(order, np.flatnonzero(np.diff(times[order]) > _LONGEST_STEP_S) + 1):
        if len(run) and np.ptp(at := times[run]) >= _LEAST_MOTION_S:
            ticks = np.arange(at[0], at[-1], 1 / _MOTION_RATE)
            head = points[run].mean(axis=1, keepdims=True)
            shape = points[run] - head
            found.append(Motion(at[0], _evened(ticks, at, head), _evened(ticks, at, shape)))
    return found


def _sliding_products(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A full cross-correlation. `scipy.signal` has one, and takes half a second to load."""
    shifts = one.shape[-1] + other.shape[-1] - 1
    size = next_fast_len(shifts, real=True)
    return irfft(rfft(one[..., ::-1], size) * rfft(other, size), size)[..., :shifts]


def _correlations(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of what overlaps, at each shift of two (paths, frames) arrays."""
    first, second = ((paths.astype(float) ** 2).sum(axis=0) for paths in (one, other))
    powers = _sliding_products(first, np.ones_like(second))
    powers *= _sliding_products(np.ones_like(first), second)
    return _sliding_products(one, other).sum(axis=0) / np.sqrt(np.maximum(powers, 1e-6))


def best_motion_match(first: list[Motion], second: list[Motion]) -> tuple[float, float]:
    """The highest correlation, and the offset that takes a time in the first to the second.

    Two heads may sway alike, and two takes of one sentence move the lips alike, but not both.
    """
    best = (0.0, 0.0)
    for one, other in product(first, second):
        lengths = one.head.shape[1], other.head.shape[1]
        overlaps = np.convolve(np.ones(lengths[0]), np.ones(lengths[1]))
        enough = overlaps >= max(_LEAST_MOTION_S * _MOTION_RATE, _MOST_OF_IT * min(lengths))
        both = _correlations(one.head, other.head) + _correlations(one.shape, other.shape)
        correlations = np.where(enough, both / 2, -1)
        peak = int(correlations.argmax())
        shift = (peak - lengths[0] + 1) / _MOTION_RATE
        best = max(best, (float(correlations[peak]), other.start + shift - one.start))
    return best
