"""ARI, NMI and AMI from a contingency table with no empty row or column."""

import numpy as np
from scipy.special import entr, gammaln


def pairs_within(sizes: np.ndarray) -> np.ndarray:
    """How many pairs of people each size holds."""
    return sizes * (sizes - 1) // 2


def adjusted_rand(
    shared_pairs: np.ndarray, face_sizes: np.ndarray, voice_sizes: np.ndarray
) -> np.ndarray:
    """ARI, from the number of pairs of people who share a cluster in both partitions.

    With the cluster sizes fixed, ARI rises with that whole number, so tests compare it exactly.
    """
    face, voice = (float(pairs_within(sizes).sum()) for sizes in (face_sizes, voice_sizes))
    expected = face * voice / pairs_within(face_sizes.sum())
    return (shared_pairs - expected) / ((face + voice) / 2 - expected)


def _entropy(counts: np.ndarray) -> float:
    return float(entr(counts / counts.sum()).sum())


def _expected_information(face_sizes: np.ndarray, voice_sizes: np.ndarray) -> float:
    """The mean mutual information over shuffles, in which each cell is hypergeometric."""
    n = face_sizes.sum()
    log_factorial = gammaln(np.arange(n + 1) + 1)

    def log_choose(total: np.ndarray, taken: np.ndarray) -> np.ndarray:
        return log_factorial[total] - log_factorial[taken] - log_factorial[total - taken]

    expected = 0.0
    columns, column_repeats = np.unique(voice_sizes, return_counts=True)
    for row, row_repeats in zip(*np.unique(face_sizes, return_counts=True), strict=True):
        cells = np.arange(1, min(row, columns[-1]) + 1)[:, None]
        cell, which = np.nonzero((cells <= columns) & (cells >= row + columns - n))
        cell, column = cell + 1, columns[which]
        ways = log_choose(row, cell) + log_choose(n - row, column - cell)
        chance = np.exp(ways - log_choose(n, column))
        information = cell / n * np.log(n * cell / (row * column))
        expected += row_repeats * (chance * information) @ column_repeats[which]
    return float(expected)


def mutual_information_scores(table: np.ndarray) -> tuple[float, float]:
    """NMI and AMI, both normalised by the arithmetic mean of the two entropies."""
    face_sizes, voice_sizes = table.sum(axis=1), table.sum(axis=0)
    mean_entropy = (_entropy(face_sizes) + _entropy(voice_sizes)) / 2
    information = max(0.0, 2 * mean_entropy - _entropy(table))
    expected = _expected_information(face_sizes, voice_sizes)
    return information / mean_entropy, (information - expected) / (mean_entropy - expected)
