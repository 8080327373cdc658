"""Shuffles within strata, and the p-values that come from them."""

from collections.abc import Iterator

import numpy as np

_BATCH_VALUES = 1 << 18


def shuffles(strata: np.ndarray, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Batches, (shuffles, people), of indices that move each person within their own stratum."""
    in_order = np.argsort(strata, kind="stable")
    batch = max(1, _BATCH_VALUES // len(strata))
    for done in range(0, count, batch):
        keys = strata + rng.random((min(batch, count - done), len(strata)))
        indices = np.empty(keys.shape, dtype=np.intp)
        indices[:, in_order] = keys.argsort(axis=1)
        yield indices


def p_value(observed: float, null: np.ndarray) -> float:
    """The add-one p-value. A draw that ties with the observed value counts against it."""
    return (1 + int((null >= observed).sum())) / (1 + len(null))


def corrected_p_values(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """A p-value for each of several statistics, corrected for having looked at them all.

    `null` is (draws, statistics). Each z-score is set against the largest z-score of every draw.
    The observed values help to set the scale, which keeps them exchangeable with the draws.
    """
    pooled = np.vstack([observed, null]).astype(float)
    spread = pooled.std(axis=0)
    varies = np.ptp(pooled, axis=0) > 0
    scores = np.full(pooled.shape, -np.inf)
    np.divide(pooled - pooled.mean(axis=0), spread, out=scores, where=varies)
    largest = scores[1:].max(axis=1)
    return np.array([p_value(score, largest) for score in scores[0]])
