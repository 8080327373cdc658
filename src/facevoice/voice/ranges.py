"""Stretches of sound, as (n, 2) arrays of first sample and end."""

import numpy as np

from facevoice.voice.settings import SAMPLE_RATE

Span = tuple[int, int]


def within(ranges: np.ndarray, span: Span) -> np.ndarray:
    """The parts of (n, 2) ranges that lie inside a span."""
    cut = ranges.clip(*span)
    return cut[cut[:, 1] > cut[:, 0]]


def seconds_in(ranges: np.ndarray) -> float:
    return float(np.diff(ranges).sum()) / SAMPLE_RATE


def runs_of(marks: np.ndarray) -> np.ndarray:
    """The (start, end) of each run of true values."""
    return np.flatnonzero(np.diff(marks, prepend=False, append=False)).reshape(-1, 2)
