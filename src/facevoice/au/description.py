"""How often AUs are coded and occur, and how they go together, in one pass over the frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevoice.au.datasets import AuData, occurs
from facevoice.au.pairwise import PairwiseSums


@dataclass(frozen=True)
class Description:
    coded: np.ndarray
    """The number of rows that code each AU, and last, of all rows."""
    occurs: np.ndarray
    """The number of rows in which each AU occurs, and last, in which none does."""
    correlations: np.ndarray
    correlations_by_dataset: dict[int, np.ndarray]
    """Of the data sets with several rows."""


@dataclass(frozen=True)
class TablesRead:
    """What is told of an `AuData`, without its rows."""

    names: list[str]
    rows: int
    datasets: pd.DataFrame
    codings: np.ndarray
    named_by_path: bool
    ignored_files: int

    @classmethod
    def of(cls, data: AuData) -> TablesRead:
        return cls(
            data.names,
            len(data),
            data.datasets,
            data.codings,
            data.named_by_path,
            data.ignored_files,
        )


def count_occurrences(aus: np.ndarray, threshold: float) -> np.ndarray:
    """(2, AUs + 1): `Description`'s `coded` and `occurs`."""
    active = occurs(aus, threshold)
    coded = [*(~np.isnan(aus)).sum(axis=0), len(aus)]
    return np.array([coded, [*active.sum(axis=0), (~active.any(axis=1)).sum()]])


def describe_aus(data: AuData, threshold: float) -> Description:
    aus = len(data.names)
    counts, overall = np.zeros((2, aus + 1), int), PairwiseSums(aus)
    by_dataset = {index: PairwiseSums(aus) for index in np.flatnonzero(data.datasets["rows"] > 1)}
    for part, frames in data.chunks():
        counts += count_occurrences(frames.aus, threshold)
        overall.add(frames.aus)
        for index in filter(by_dataset.__contains__, np.unique(data.dataset[part])):
            by_dataset[index].add(frames.aus[data.dataset[part] == index])
    correlations = {int(index): sums.correlation() for index, sums in by_dataset.items()}
    return Description(counts[0], counts[1], overall.correlation(), correlations)
