"""How the parts of one file's speech sound, to compare them with each other. Nothing is kept."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.faces import RATE
from facevoice.asd.data.sounds import STEP_SAMPLES

ReadSound = Callable[[int, int], np.ndarray]
"""Gives 16 kHz mono from one sample to another."""
Encoder = Callable[[Sequence[np.ndarray]], np.ndarray]

_WINDOW, _HOP, SHORTEST_WINDOW = 40, 15, 12  # Steps. The encoder was trained on 1.6 s.
_LONGEST_PAUSE = 5  # Steps. After a longer one, someone else may be speaking.
_BATCH = 32
_SHORTFALL = {0.5: 0.09, 1.0: 0.035, 1.6: 0.0}
"""How much less a window is like others of its voice for being only so many seconds long."""


def windows_of(speech: np.ndarray, changes: np.ndarray) -> list[np.ndarray]:
    """Overlapping windows of the rising steps `speech`. None spans a pause, or one of `changes`."""
    pauses = np.flatnonzero(np.diff(speech) > _LONGEST_PAUSE) + 1
    windows = []
    for phrase in np.split(speech, np.union1d(pauses, speech.searchsorted(changes))):
        if len(phrase) >= SHORTEST_WINDOW:
            spare = max(len(phrase) - _WINDOW, 0)
            starts = np.linspace(0, spare, 1 + ceil(spare / _HOP)).astype(int)
            windows += [phrase[start : start + _WINDOW] for start in starts]
    return windows


class Voices(NamedTuple):
    """A row for each window of speech, or for each group of windows."""

    embeddings: np.ndarray
    shortfalls: np.ndarray
    seconds: np.ndarray
    """Of speech. Windows that overlap share theirs."""

    def at(self, rows: np.ndarray) -> Voices:
        return Voices(*(values[rows] for values in self))

    def pooled(self, groups: Sequence[np.ndarray]) -> Voices:
        """The mean of each group of rows, so that similarities are averages over all pairs."""
        embeddings, shortfalls = (
            np.array([np.average(values[rows], 0, self.seconds[rows]) for rows in groups])
            for values in (self.embeddings, self.shortfalls)
        )
        return Voices(embeddings, shortfalls, np.array([self.seconds[g].sum() for g in groups]))

    def similarity(self, other: Voices) -> np.ndarray:
        """For each row of these and each of the other's, the cosine as if both were whole."""
        return self.embeddings @ other.embeddings.T + np.add.outer(
            self.shortfalls, other.shortfalls
        )


def voices_in(windows: Sequence[np.ndarray], read: ReadSound, encoder: Encoder) -> Voices:
    """Embed windows of steps, of which there must be some."""

    def sound_of(steps: np.ndarray) -> np.ndarray:
        audio = read(steps[0] * STEP_SAMPLES, (steps[-1] + 1) * STEP_SAMPLES)
        return audio.reshape(-1, STEP_SAMPLES)[steps - steps[0]].ravel()

    embeddings = [
        encoder([sound_of(steps) for steps in windows[first : first + _BATCH]])
        for first in range(0, len(windows), _BATCH)
    ]
    lengths = np.array([len(steps) / RATE for steps in windows])
    shortfalls = np.interp(lengths, [*_SHORTFALL], [*_SHORTFALL.values()])
    sharing = np.bincount(np.concatenate(windows))
    seconds = np.array([np.sum(1 / sharing[steps]) / RATE for steps in windows])
    return Voices(np.concatenate(embeddings), shortfalls, seconds)
