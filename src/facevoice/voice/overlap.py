"""Where two voices sound at once.

The segmentation model often takes two voices for one, so only their number is used.
"""

from collections.abc import Callable
from itertools import batched
from math import ceil

import numpy as np

from facevoice.voice.segmentation import FIRST_FRAME, FRAME_HOP, TWO_VOICES, Segmentation
from facevoice.voice.settings import SAMPLE_RATE

_CHUNK, _CONTEXT = 10 * SAMPLE_RATE, SAMPLE_RATE  # It was trained on ten seconds.
_SHORTEST = SAMPLE_RATE // 2
_BATCH = 3  # More take more memory, and are hardly faster.


def overlap_chances(
    segment: Segmentation, read: Callable[[int, int], np.ndarray], samples: int, at: np.ndarray
) -> np.ndarray:
    """The chance of two voices at each of the rising samples `at`, in a sound of any length."""
    chances = np.zeros(len(at), np.float32)
    if samples < _SHORTEST:
        return chances
    length = min(samples, _CHUNK)
    count = 1 + ceil((samples - length) / (_CHUNK - 2 * _CONTEXT))
    starts = np.linspace(0, samples - length, count).astype(int)
    # Each sample is judged by the chunk in whose middle it lies.
    borders = (starts[1:] + starts[:-1] + length) / 2
    shares = np.split(np.arange(len(at)), at.searchsorted(borders))
    chunks = [(start, share) for start, share in zip(starts, shares, strict=True) if len(share)]
    for batch in batched(chunks, _BATCH, strict=False):
        classes = segment([read(start, start + length) for start, _ in batch])
        middles = FIRST_FRAME + FRAME_HOP * np.arange(classes.shape[1])
        for (start, share), own in zip(batch, classes, strict=True):
            chances[share] = np.interp(at[share] - start, middles, own[:, TWO_VOICES].sum(axis=1))
    return chances
