"""The official AVA average precision, and the measures that are reported beside it.

A bootstrap repeats each measure hundreds of times, for which scikit-learn's are over ten times
slower. Its average precision is also not the official one.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from facevoice.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _nan_if_zero(divisor: Any) -> Any:
    return divisor or np.nan


class Ranking:
    """Rows in order of falling score. Tied scores form one step, so row order never matters.

    Each measure takes optional row weights, which lets a bootstrap sort only once.
    """

    def __init__(self, labels: ArrayLike, scores: ArrayLike) -> None:
        truth, values = np.asarray(labels), np.asarray(scores, dtype=float)
        if truth.ndim != 1 or truth.shape != values.shape:
            raise InputError(
                f"Give one score for each label: the shapes are {truth.shape} and {values.shape}."
            )
        if np.isnan(values).any():
            raise InputError("A score is NaN. Give every row a number.")
        if truth.dtype.kind not in "biuf" or not np.isin(truth, (0, 1, 2)).all():
            raise InputError("Labels must be 1 (speaking), 0 (not speaking) or 2 (not audible).")
        positive = truth == 1
        if not positive.any():
            raise InputError("No label is 1 (speaking), so precision is undefined.")
        self._order = np.argsort(-values)
        self._positive = positive[self._order]
        ranked = values[self._order]
        self._step_ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
        self.thresholds = ranked[self._step_ends]

    def _counts(self, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Positives, and all rows, at or above each step."""
        if weights is None:
            return self._positive.cumsum()[self._step_ends], self._step_ends + 1
        ranked = weights[self._order]
        hits = (ranked * self._positive).cumsum()
        return hits[self._step_ends], ranked.cumsum()[self._step_ends]

    def curve(self, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Recall at each step, and the best precision at that step or after it."""
        hits, called = self._counts(weights)
        precision = hits / np.maximum(called, 1)
        recall = hits / _nan_if_zero(hits[-1])
        return recall, np.maximum.accumulate(precision[::-1])[::-1]

    def average_precision(self, weights: np.ndarray | None = None) -> float:
        recall, precision = self.curve(weights)
        return float((np.diff(recall, prepend=0) * precision).sum())

    def auc(self, weights: np.ndarray | None = None) -> float:
        """The area under the ROC curve; NaN unless there are positives and negatives."""
        hits, called = self._counts(weights)
        false_alarms = called - hits
        area = np.trapezoid(np.append(0, hits), np.append(0, false_alarms))
        return float(area / _nan_if_zero(hits[-1] * false_alarms[-1]))

    def break_even(self) -> float:
        """The threshold at which precision meets recall, midway to the next lower score.

        It varies far less between small samples than that of the highest F1, whose peak is flat.
        """
        hits, called = self._counts(None)
        step = int(np.argmin(abs(called - hits[-1])))
        return float(self.thresholds[step : step + 2].mean())


def average_precision(labels: ArrayLike, scores: ArrayLike) -> float:
    """The official AVA ActiveSpeaker measure, from 0 to 1.

    All rows are pooled and sorted by falling score. The precision at each positive is raised to
    the best precision at that rank or later, and these are averaged. Only label 1 is positive.
    Rows with equal scores count as one step.
    """
    return Ranking(labels, scores).average_precision()


def f1_score(labels: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    hits = np.average(labels & called, weights=weights)
    both = np.average(labels, weights=weights) + np.average(called, weights=weights)
    return float(2 * hits / _nan_if_zero(both))


def accuracy(labels: np.ndarray, called: np.ndarray, weights: np.ndarray | None = None) -> float:
    return float(np.average(labels == called, weights=weights))
