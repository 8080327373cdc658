"""Which rows train and which test: folds, and balancing within the training rows."""

import numpy as np

from facevoice.stats.splits import assign_folds


def split_rows(group: np.ndarray, dataset: np.ndarray, folds: int, *, seed: int) -> np.ndarray:
    """Each row's fold. Groups stay whole; rows with none (-1) go in blocks within their data set.

    With fewer groups than folds some folds may stay empty. A lone group is cut into blocks.
    """
    fold = np.zeros(len(group), int)
    grouped = (group >= 0) & (group.min() != group.max())
    if grouped.any():
        count = min(folds, len(np.unique(group[grouped])))
        fold[grouped] = assign_folds(group[grouped], count, seed=seed, strata=dataset[grouped])
    for turn, index in enumerate(np.unique(dataset[~grouped])):
        rows = np.flatnonzero(~grouped & (dataset == index))
        fold[rows] = (np.arange(len(rows)) * folds // len(rows) + turn) % folds
    return fold


def balance(occurs: np.ndarray, rows_per_au: int, *, seed: int) -> np.ndarray:
    """Up to `rows_per_au` rows in which each AU occurs, and as many in which none does.

    `occurs` is (rows, AUs). The result lists each row once, however many AUs drew it.
    """
    rng = np.random.default_rng(seed)
    drawn = np.zeros(len(occurs), bool)
    for column in [*occurs.T, ~occurs.any(axis=1)]:
        rows = np.flatnonzero(column)
        drawn[rng.choice(rows, min(rows_per_au, len(rows)), replace=False)] = True
    return np.flatnonzero(drawn)
