"""Exact silhouettes of many partitions from one pass over the pairwise distances."""

from collections.abc import Sequence

import numpy as np

from facevoice.clusters.kmeans import lift_centres, lift_points, unit_scale

_BLOCK = 256


def memberships(partitions: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """A 0/1 column for each cluster of each partition, and each partition's first column.

    Labels run from 0 without gaps.
    """
    bounds = np.cumsum([0, *(labels.max() + 1 for labels in partitions)])
    members = np.zeros((len(partitions[0]), bounds[-1]), dtype=np.float32)
    np.put_along_axis(members, np.column_stack(partitions) + bounds[:-1], 1, axis=1)
    return members, bounds[:-1]


def _distance_sums(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each point's summed distance to each cluster, in units of the points' spread."""
    centred = unit_scale(points)
    left, right = lift_centres(centred), lift_points(centred)
    sums = np.zeros(members.shape)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(points), _BLOCK)]
    for index, rows in enumerate(blocks):
        for columns in blocks[index:]:
            # The subtraction needs double precision; the root and a block's sum do not.
            distances = (left[rows] @ right[columns].T).astype(np.float32)
            np.sqrt(np.abs(distances, out=distances), out=distances)
            if rows is columns:
                np.fill_diagonal(distances, 0)
            else:
                sums[columns] += distances.T @ members[rows]
            sums[rows] += distances @ members[columns]
    return sums


def _mean_silhouette(sums: np.ndarray, labels: np.ndarray) -> float:
    sizes = np.bincount(labels)
    own = np.arange(len(labels)), labels
    within = sums[own] / (sizes[labels] - 1).clip(1)
    means = sums / sizes
    means[own] = np.inf
    between = means.min(axis=1)
    larger = np.maximum(within, between)
    counted = (sizes[labels] > 1) & (larger > 0)
    return float(((between - within)[counted] / larger[counted]).sum() / len(labels))


def silhouettes(points: np.ndarray, partitions: Sequence[np.ndarray]) -> np.ndarray:
    """The mean Euclidean silhouette of each partition. A point alone in its cluster scores 0."""
    members, starts = memberships(partitions)
    sums = np.split(_distance_sums(points, members), starts[1:], axis=1)
    return np.array([_mean_silhouette(*pair) for pair in zip(sums, partitions, strict=True)])
