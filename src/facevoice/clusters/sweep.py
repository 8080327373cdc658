"""Score k-means partitions over a range of k, and choose one."""

import warnings
from collections.abc import Iterable, Mapping
from numbers import Integral, Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facevoice.clusters.arguments import check_seed, check_whole
from facevoice.clusters.kmeans import kmeans
from facevoice.clusters.silhouette import silhouettes
from facevoice.errors import InputError, TooLittleData

CRITERIA = ("silhouette", "combined")


def _as_points(features: ArrayLike) -> np.ndarray:
    try:
        if isinstance(features, pd.DataFrame):
            features = features.to_numpy(dtype=float, na_value=np.nan)
        elif isinstance(features, pd.Series):  # A list column, such as `ratios`.
            features = features.tolist()
        points = np.asarray(features, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"features must be rows of numbers, all of one length ({error}). "
            "Leave out columns of names or text."
        ) from None
    if points.ndim != 2 or not points.shape[1]:
        raise InputError(
            f"features must have shape (people, features), not {points.shape}. "
            "For a single feature, use reshape(-1, 1)."
        )
    bad_rows = np.flatnonzero(~np.isfinite(points).all(axis=1))
    if len(bad_rows):
        raise InputError(
            f"features hold NaN or infinity in {len(bad_rows)} of {len(points)} rows, first in "
            f"row {bad_rows[0]} (from 0). Drop or fill those rows."
        )
    return points


def _as_k_values(k_values: Iterable[int] | int) -> list[int]:
    asked = list(k_values) if isinstance(k_values, Iterable) else [k_values]
    if not asked or not all(isinstance(k, Integral) and k >= 2 for k in asked):
        raise InputError(f"k_values must be whole numbers of at least 2, not {k_values!r}.")
    return sorted({int(k) for k in asked})


def largest_k(points: np.ndarray, name: str = "features") -> int:
    """The most clusters that these rows can form and still have a silhouette."""
    if len(points) < 3:
        raise TooLittleData(f"Clustering needs at least 3 people, and got {len(points)}.")
    distinct = len({row.tobytes() for row in points + 0.0})  # Adding 0 turns -0.0 into 0.0.
    if distinct == 1:
        raise TooLittleData(
            f"The {name} are constant: everyone has the same values, so there is nothing to "
            "cluster. Check how they were made."
        )
    return min(distinct, len(points) - 1)


def balance(sizes: np.ndarray) -> float:
    """The entropy of the clusters' shares over its maximum: 1 for equal sizes."""
    shares = sizes / sizes.sum()
    return float(-(shares @ np.log(shares)) / np.log(len(sizes)))


def _inertia(points: np.ndarray, labels: np.ndarray) -> float:
    clusters = (points[labels == cluster] for cluster in range(labels.max() + 1))
    return float(sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in clusters))


def score_partitions(
    points: np.ndarray, partitions: Mapping[int, np.ndarray], balance_weight: float
) -> pd.DataFrame:
    """The table of `sweep_k`, for labels that are already known."""
    labels = list(partitions.values())
    sizes = [np.bincount(partition) for partition in labels]
    separation = silhouettes(points, labels)
    evenness = np.array([balance(counts) for counts in sizes])
    return pd.DataFrame(
        {
            "k": list(partitions),
            "silhouette": separation,
            "balance": evenness,
            "combined": (1 - balance_weight) * separation + balance_weight * evenness,
            "inertia": [_inertia(points, partition) for partition in labels],
            "sizes": [counts.tolist() for counts in sizes],
        }
    )


def sweep_k(
    features: ArrayLike,
    k_values: Iterable[int] = range(2, 13),
    balance_weight: float = 0.5,
    *,
    restarts: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Run k-means for each k on `features`, (people, features), which are not scaled.

    Returns a row for each k, with its exact `silhouette`, its `balance` (the normalised entropy
    of the cluster `sizes`), `combined` (their mean, with `balance_weight` on balance) and
    `inertia`. A k that needs more people than there are is left out, with a warning. Each k
    keeps the best of `restarts` runs: by default 10, rising to 100 for 50 rows or fewer.
    """
    points, asked = _as_points(features), _as_k_values(k_values)
    if not isinstance(balance_weight, Real) or not 0 <= balance_weight <= 1:
        raise InputError(f"balance_weight must be from 0 to 1, not {balance_weight!r}.")
    if restarts is not None:
        check_whole("restarts", restarts, 1, 1000)
    check_seed(seed)
    most = largest_k(points)
    limit = f"These {len(points)} rows allow at most {most} clusters"
    if asked[0] > most:
        raise TooLittleData(f"{limit}. Ask for a smaller k, or add people.")
    if asked[-1] > most:
        warnings.warn(f"{limit}, so larger k are left out.", stacklevel=2)
    partitions = kmeans(points, [k for k in asked if k <= most], restarts=restarts, seed=seed)
    return score_partitions(points, partitions, balance_weight)


def select_k(rows: pd.DataFrame | Iterable[Mapping[str, float]], by: str = "combined") -> int:
    """The k of a sweep with the highest `"silhouette"` or `"combined"`; the smaller on a tie."""
    if by not in CRITERIA:
        raise InputError(f"by must be 'silhouette' or 'combined', not {by!r}.")
    table = pd.DataFrame(rows)
    if table.empty or not {"k", by} <= set(table) or table[by].isna().any():
        raise InputError(f"Every row needs a number for 'k' and {by!r}. Pass what sweep_k gives.")
    return int(table["k"][table[by] == table[by].max()].min())
