"""k-means for many k at once: greedy k-means++ seeds, and all restarts in one matrix product."""

from collections.abc import Sequence

import numpy as np

_SEED_TRIALS = 4
_MAX_ITERATIONS = 300
_TOLERANCE = 1e-4
"""A restart ends when an iteration removes less than this share of its inertia."""
_BLOCK_VALUES = 1 << 16
"""Distances held at a time, so that they stay in the processor's cache."""


def default_restarts(people: int) -> int:
    """Few people have many poor local optima, and are quick to cluster again."""
    return min(max(10, 5000 // people), 100)


def unit_scale(points: np.ndarray) -> np.ndarray:
    """Centred points of about size 1, so that squares neither overflow nor vanish."""
    centred = points - points.mean(axis=0)
    return np.ldexp(centred, -np.frexp(np.abs(centred).max())[1])


def lift_points(points: np.ndarray) -> np.ndarray:
    """Append columns so that `lift_centres(c) @ lift_points(x).T` holds squared distances."""
    return np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)])


def lift_centres(centres: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * centres, (centres**2).sum(axis=1), np.ones(len(centres))])


def _seeds(lifted: np.ndarray, k: int, restarts: int, rng: np.random.Generator) -> np.ndarray:
    """(restarts, k, features). The first j seeds of a restart serve every smaller j too."""
    points = lifted[:, :-2]
    chosen = [rng.integers(len(points), size=restarts)]
    nearest = (lift_centres(points[chosen[0]]) @ lifted.T).clip(0)
    every = np.arange(restarts)
    for _ in range(1, k):
        weights = nearest.cumsum(axis=1)
        draws = rng.random((restarts, _SEED_TRIALS)) * weights[:, -1:]
        trials = np.array([row.searchsorted(at) for row, at in zip(weights, draws, strict=True)])
        after = lift_centres(points[trials.ravel()]) @ lifted.T
        after = after.reshape(restarts, _SEED_TRIALS, -1)
        np.minimum(after, nearest[:, None], out=after)
        best = after.sum(axis=2).argmin(axis=1)
        chosen.append(trials[every, best])
        nearest = after[every, best].clip(0)
    return points[np.array(chosen).T]


def _lloyd_step(lifted: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each restart's inertia at these centres, and the means that the centres move to."""
    restarts, k, width = centres.shape
    lifted_centres = lift_centres(centres.reshape(-1, width))
    totals = np.zeros((restarts * k, width + 1))
    inertia = np.zeros(restarts)
    rows = max(256, _BLOCK_VALUES // (restarts * k))
    for start in range(0, len(lifted), rows):
        block = lifted[start : start + rows]
        distances = (lifted_centres @ block.T).reshape(restarts, k, -1)
        nearest = distances.min(axis=1, keepdims=True)
        inertia += nearest.sum(axis=(1, 2))
        members = np.equal(distances, nearest, out=distances)
        totals += members.reshape(restarts * k, -1) @ block[:, :-1]
    sums, sizes = np.split(totals.reshape(restarts, k, -1), [width], axis=2)
    return inertia, np.divide(sums, sizes, out=centres.copy(), where=sizes > 0)


def _best_centres(lifted: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Run every restart to its end, and return the centres of least inertia."""
    centres = centres.copy()
    inertia = np.full(len(centres), np.inf)
    running = np.arange(len(centres))
    for _ in range(_MAX_ITERATIONS):
        now, centres[running] = _lloyd_step(lifted, centres[running])
        improved = inertia[running] - now > _TOLERANCE * np.abs(now)
        inertia[running] = now
        running = running[improved]
        if not len(running):
            break
    return centres[inertia.argmin()]


def _assign(lifted: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's cluster, numbered from the largest down."""
    distances = lifted @ lift_centres(centres).T
    labels = distances.argmin(axis=1)
    for empty in np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0):
        can_leave = np.bincount(labels)[labels] > 1
        labels[np.where(can_leave, distances.min(axis=1), -np.inf).argmax()] = empty
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.lexsort([first, -sizes]).argsort()[labels]


def kmeans(
    points: np.ndarray, k_values: Sequence[int], *, restarts: int | None = None, seed: int = 0
) -> dict[int, np.ndarray]:
    """The labels for each k, which don't depend on what other k are asked for.

    `points` is (n, features), finite, with at least `max(k_values)` distinct rows.
    """
    lifted = lift_points(unit_scale(points))
    restarts = restarts or default_restarts(len(points))
    seeds = _seeds(lifted, max(k_values), restarts, np.random.default_rng(seed))
    return {k: _assign(lifted, _best_centres(lifted, seeds[:, :k])) for k in k_values}
