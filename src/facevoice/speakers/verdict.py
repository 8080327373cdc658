"""Who speaks in each 40 ms of an excerpt, from the detector's scores and from the voices."""

from dataclasses import dataclass, replace

import numpy as np

from facevoice.asd.data.faces import LONGEST_GAP
from facevoice.asd.detector import THRESHOLD
from facevoice.corpus.clip import Excerpt
from facevoice.voice.mfcc import mfcc
from facevoice.voice.ranges import within
from facevoice.voice.settings import SAMPLE_RATE

_RATE = 25
_STEP = SAMPLE_RATE // _RATE
_NEIGHBOURS = 20  # Steps each way, within one run of speech, that share in a step's verdict.
_SHORTEST_RUN = 8
_SURELY_OTHER, _SURELY_OWN = 0.15, 0.75
_LEAST_SURE_STEPS = 2 * _RATE
_VOICE_WEIGHT = 0.3


def _runs(mask: np.ndarray) -> np.ndarray:
    """The (start, end) of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _smoothed(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Means over each known step's neighbours, and NaN at the other steps."""
    means, window = np.full(len(values), np.nan), np.ones(2 * _NEIGHBOURS + 1)
    for begin, end in _runs(known):
        sums, counts = (np.convolve(v, window) for v in (values[begin:end], np.ones(end - begin)))
        means[begin:end] = (sums / counts)[_NEIGHBOURS:-_NEIGHBOURS]
    return means


@dataclass(frozen=True)
class Verdict:
    heard: np.ndarray
    """Whether anyone speaks at a step, within the excerpt's windows."""
    belief: np.ndarray
    """How sure it is that the subject does; NaN where nobody does, or where that can't be told."""

    @classmethod
    def from_scores(cls, excerpt: Excerpt, scores: np.ndarray) -> "Verdict":
        """`scores` has one for each row of the excerpt, NaN where the face can't be read."""
        heard = np.zeros(-(-len(excerpt.audio) // _STEP), bool)
        for window in excerpt.windows:
            for begin, end in np.round(within(excerpt.speech, window) / _STEP).astype(int):
                heard[begin:end] = True
        if not (rows := excerpt.alone & ~np.isnan(scores)).any():
            return cls(heard, np.full(len(heard), np.nan))
        times, seen = excerpt.start + (np.arange(len(heard)) + 0.5) / _RATE, excerpt.time[rows]
        nearest = seen[np.interp(times, seen, np.arange(len(seen))).round().astype(int)]
        known = heard & (np.abs(times - nearest) <= LONGEST_GAP / 2)
        return cls(heard, _smoothed(np.interp(times, seen, scores[rows]), known))

    @property
    def own(self) -> np.ndarray:
        own = self.belief >= THRESHOLD
        for begin, end in _runs(own):
            own[begin:end] = end - begin >= _SHORTEST_RUN
        return own

    def seconds(self) -> np.ndarray:
        """Of the subject's speech, of someone else's, and of speech that can't be placed."""
        own, known = self.own.sum(), np.isfinite(self.belief).sum()
        return np.array([own, known - own, self.heard.sum() - known]) / _RATE

    def own_ranges(self) -> np.ndarray:
        """The subject's turns, with the pauses within them, as sample ranges."""
        own = self.own
        turns = [run for run in _runs(own | ~self.heard) if own[slice(*run)].any()]
        for turn in turns:
            # The pause beside someone else's turn may hold its faint first or last sound.
            first, last = turn[0] + np.flatnonzero(own[slice(*turn)])[[0, -1]]
            turn[:] = first if turn[0] else 0, last + 1 if turn[1] < len(own) else turn[1]
        return np.array(turns, np.int64).reshape(-1, 2) * _STEP


def settle_doubts(excerpts: list[Excerpt], verdicts: list[Verdict]) -> list[Verdict]:
    """Where the lips leave doubt, lean to whichever of this recording's sure speech sounds nearer.

    The two voices are a linear discriminant of MFCCs, fitted to this one file and then forgotten.
    """
    belief = np.concatenate([verdict.belief for verdict in verdicts])
    sure = belief >= _SURELY_OWN, belief <= _SURELY_OTHER
    if min(steps.sum() for steps in sure) < _LEAST_SURE_STEPS:
        return verdicts
    timbres = []
    for excerpt, verdict in zip(excerpts, verdicts, strict=True):
        rows = mfcc(excerpt.audio, SAMPLE_RATE)[:, 1:13]
        timbres.append(rows[np.minimum(4 * np.arange(len(verdict.heard)) + 1, len(rows) - 1)])
    own, other = (np.concatenate(timbres)[steps] for steps in sure)
    spread = (np.cov(own.T) + np.cov(other.T)) / 2 + 1e-3 * np.eye(own.shape[1])
    direction = np.linalg.solve(spread, own.mean(axis=0) - other.mean(axis=0))
    middle = (own.mean(axis=0) + other.mean(axis=0)) / 2

    settled = []
    for timbre, verdict in zip(timbres, verdicts, strict=True):
        lean = np.tanh(_smoothed((timbre - middle) @ direction, np.isfinite(verdict.belief)))
        doubted = (verdict.belief > _SURELY_OTHER) & (verdict.belief < _SURELY_OWN)
        settled.append(replace(verdict, belief=verdict.belief + _VOICE_WEIGHT * lean * doubted))
    return settled
