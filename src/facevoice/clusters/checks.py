"""Two tests of agreement that don't rest on one choice of k."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from facevoice.clusters.indices import adjusted_rand, pairs_within
from facevoice.clusters.silhouette import memberships
from facevoice.stats.permutation import corrected_p_values, p_value, shuffles

_TIE = 1e-6
"""Correlations this close differ only by the order in which their terms were added."""


def agreement_at_every_k(
    faces: Mapping[int, np.ndarray],
    voices: Mapping[int, np.ndarray],
    strata: np.ndarray,
    permutations: int,
    seed: int,
) -> pd.DataFrame:
    """`k_face`, `k_voice`, `ari` and `p_corrected`, which allows for all the pairs of k.

    One shuffle moves a person's voice labels at every k together.
    """
    face_members, face_starts = memberships(list(faces.values()))
    voice_members, voice_starts = memberships(list(voices.values()))

    def shared_pairs(order: np.ndarray) -> np.ndarray:
        cells = pairs_within((face_members.T @ voice_members.take(order, axis=0)).astype(np.int64))
        return np.add.reduceat(np.add.reduceat(cells, voice_starts, axis=1), face_starts).ravel()

    observed = shared_pairs(np.arange(len(strata)))
    orders = chain.from_iterable(shuffles(strata, permutations, np.random.default_rng(seed)))
    null = np.array([shared_pairs(order) for order in orders])
    pairs = [(k_face, k_voice) for k_face in faces for k_voice in voices]
    with np.errstate(invalid="ignore"):  # One cluster on both sides has no ARI.
        ari = [
            adjusted_rand(shared, np.bincount(faces[k_face]), np.bincount(voices[k_voice]))
            for shared, (k_face, k_voice) in zip(observed, pairs, strict=True)
        ]
    table = pd.DataFrame(pairs, columns=["k_face", "k_voice"])
    return table.assign(ari=ari, p_corrected=corrected_p_values(observed, null))


@dataclass(frozen=True)
class DistanceTest:
    n: int
    correlation: float
    """The bias-corrected distance correlation, which is near 0 for independent data."""
    p_value: float


def _centred_distances(points: np.ndarray) -> np.ndarray:
    """Székely and Rizzo's U-centred distances, scaled to length 1."""
    distances, n = squareform(pdist(points)), len(points)
    sums = distances.sum(axis=0) / (n - 2)
    distances += sums.sum() / (n - 1) - sums - sums[:, None]
    np.fill_diagonal(distances, 0)
    return (distances / (np.linalg.norm(distances) or 1)).astype(np.float32)


def distance_test(
    faces: np.ndarray,
    voices: np.ndarray,
    strata: np.ndarray,
    permutations: int,
    most_people: int,
    seed: int,
) -> DistanceTest:
    """Whether people who are close in face are close in voice. Needs four people."""
    rng = np.random.default_rng(seed)
    if len(strata) > most_people:
        sample = rng.choice(len(strata), most_people, replace=False)
        faces, voices, strata = faces[sample], voices[sample], strata[sample]
    face, voice = _centred_distances(faces), _centred_distances(voices)

    def correlation(order: np.ndarray) -> float:
        shuffled = voice.take(order, axis=0).take(order, axis=1)
        return float(np.vecdot(face, shuffled).sum(dtype=float))

    observed = correlation(np.arange(len(strata)))
    orders = chain.from_iterable(shuffles(strata, permutations, rng))
    null = np.array([correlation(order) for order in orders])
    return DistanceTest(len(strata), observed, p_value(observed - _TIE, null))
