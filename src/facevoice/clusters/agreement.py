"""The agreement of two partitions of the same people, with its permutation test."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import random_table
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from facevoice.clusters.arguments import check_seed, check_whole
from facevoice.clusters.indices import adjusted_rand, pairs_within
from facevoice.errors import InputError, TooLittleData
from facevoice.stats.permutation import p_value, shuffles

MIN_PEOPLE = 4
MAX_CELLS = 25_000_000
MAX_PERMUTATIONS = 10_000_000
_BATCH_CELLS = 1 << 20
_PEOPLE_A_CELL = 2
"""Drawing a cell of a table takes about as long as shuffling this many people."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """How far two partitions agree, and how far they would by chance."""

    n: int
    ari: float
    nmi: float
    ami: float
    p_value: float
    null_mean: float
    null_sd: float
    table: pd.DataFrame = field(repr=False)
    """People in each face cluster (rows) and voice cluster (columns)."""
    null: np.ndarray = field(repr=False)
    """The ARI of each permutation."""


def _aligned(labellings: dict[str, ArrayLike]) -> dict[str, ArrayLike]:
    """Put every Series in the order of the first, as pandas users expect."""
    series = {name: s for name, s in labellings.items() if isinstance(s, pd.Series)}
    aligned = dict(labellings)
    for name, labels in series.items():
        first = next(iter(series))
        people = series[first].index
        if labels.index.equals(people):
            continue
        if not (people.is_unique and labels.index.is_unique and set(people) == set(labels.index)):
            raise InputError(
                f"{first} and {name} are Series whose indexes name different people. Keep the "
                "people in both, or pass .to_numpy() to pair them by position."
            )
        aligned[name] = labels.reindex(people)
    return aligned


def _encode(name: str, labels: ArrayLike) -> tuple[np.ndarray, pd.Index]:
    """Labels as codes from 0, and what the codes stand for."""
    try:
        if not pd.api.types.is_list_like(labels):
            raise TypeError
        codes, names = pd.factorize(pd.Series(labels), sort=True)
    except TypeError, ValueError:
        raise InputError(f"{name} must be a flat sequence with one label per person.") from None
    missing = np.flatnonzero(codes < 0)
    if len(missing):
        raise InputError(
            f"{name} is missing (NaN or None) for {len(missing)} of {len(codes)} people, first at "
            f"position {missing[0]}. Leave those people out of every argument."
        )
    return codes, names.rename(name) if names.nlevels == 1 else names


def _check_partition(name: str, clusters: int, people: int) -> None:
    if people < MIN_PEOPLE:
        raise TooLittleData(f"Agreement needs at least {MIN_PEOPLE} people, and got {people}.")
    if clusters == 1:
        raise TooLittleData(
            f"All {people} people are in one cluster by {name}, so there is nothing to agree "
            "with. Use a partition with two or more clusters."
        )
    if clusters == people:
        raise TooLittleData(
            f"Each of the {people} people is alone in a {name} cluster, so there is nothing to "
            "agree with. Pass cluster labels, not names or measurements."
        )


def contingency(face: np.ndarray, voice: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(face * shape[1] + voice, minlength=shape[0] * shape[1]).reshape(shape)


def _drawn_tables(
    tables: list[np.ndarray], count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Batches of the tables that shuffles would give, drawn from each stratum's margins."""
    batch = max(1, _BATCH_CELLS // tables[0].size)
    for done in range(0, count, batch):
        totals = np.zeros((min(batch, count - done), *tables[0].shape), dtype=np.int64)
        for table in tables:
            rows, columns = table.sum(axis=1), table.sum(axis=0)
            if min(np.count_nonzero(rows), np.count_nonzero(columns)) == 1:
                totals += table
                continue
            down, across = np.ix_(rows > 0, columns > 0)
            totals[:, down, across] += random_table.rvs(
                rows[rows > 0], columns[columns > 0], size=len(totals), random_state=rng
            )
        yield totals


def shared_pairs(face: np.ndarray, voices: np.ndarray) -> np.ndarray:
    """For each row of `voices`, the pairs of people who share both their clusters."""
    cells = np.sort(face * (voices.max() + 1) + voices, axis=1)
    # In a run of equal cells, each person pairs with everyone before them.
    positions = np.arange(len(face))
    run_starts = np.where(np.diff(cells, axis=1, prepend=-1) != 0, positions, 0)
    return (positions - np.maximum.accumulate(run_starts, axis=1)).sum(axis=1)


def _null_pairs(
    face: np.ndarray, voice: np.ndarray, strata: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    shape = (face.max() + 1, voice.max() + 1)
    n_strata = strata.max() + 1
    if _PEOPLE_A_CELL * n_strata * shape[0] * shape[1] > len(face):
        batches = shuffles(strata, count, rng)
        return np.concatenate([shared_pairs(face, voice[batch]) for batch in batches])
    stacked = contingency(strata * shape[0] + face, voice, (n_strata * shape[0], shape[1]))
    tables = _drawn_tables(np.split(stacked, n_strata), count, rng)
    return np.concatenate([pairs_within(batch).sum(axis=(1, 2)) for batch in tables])


def cross_modal_agreement(
    face: ArrayLike,
    voice: ArrayLike,
    n_permutations: int = 1000,
    *,
    strata: ArrayLike | None = None,
    seed: int = 0,
) -> Agreement:
    """ARI, NMI and AMI of two partitions, with the add-one p-value of the ARI.

    Give one label per person, never one per clip: clips of one person are not independent. Labels
    are numbers or text. Series are paired by their index, anything else by position. With `strata`,
    one more label per person, voices are shuffled only among people who share it.
    """
    check_whole("n_permutations", n_permutations, 1, MAX_PERMUTATIONS)
    check_seed(seed)
    given = {"face": face, "voice": voice}
    if strata is not None:
        given["strata"] = strata
    encoded = {name: _encode(name, labels) for name, labels in _aligned(given).items()}
    lengths = {name: len(codes) for name, (codes, _) in encoded.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(
            f"Each argument needs one label per person, but their lengths are {lengths}."
        )
    (faces, face_names), (voices, voice_names) = encoded["face"], encoded["voice"]
    _check_partition("face", len(face_names), len(faces))
    _check_partition("voice", len(voice_names), len(voices))
    if len(face_names) * len(voice_names) > MAX_CELLS:
        raise InputError(
            f"{len(face_names):,} by {len(voice_names):,} clusters make a table of over "
            f"{MAX_CELLS:,} cells. Use fewer clusters."
        )

    table = contingency(faces, voices, (len(face_names), len(voice_names)))
    sizes = table.sum(axis=1), table.sum(axis=0)
    observed = pairs_within(table).sum()
    within = np.zeros_like(faces) if strata is None else encoded["strata"][0]
    null_pairs = _null_pairs(faces, voices, within, n_permutations, np.random.default_rng(seed))
    null = adjusted_rand(null_pairs, *sizes)
    return Agreement(
        n=len(faces),
        ari=float(adjusted_rand(observed, *sizes)),
        nmi=float(normalized_mutual_info_score(faces, voices)),
        ami=float(adjusted_mutual_info_score(faces, voices)),
        p_value=p_value(observed, null_pairs),
        null_mean=float(null.mean()),
        null_sd=float(null.std()),
        table=pd.DataFrame(table, index=face_names, columns=voice_names),
        null=null,
    )
