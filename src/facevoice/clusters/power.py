"""How precisely a sample measures agreement, and how much of it the test could detect."""

import numpy as np

from facevoice.clusters.agreement import contingency, shared_pairs
from facevoice.clusters.indices import adjusted_rand
from facevoice.stats.intervals import bootstrap_interval
from facevoice.stats.permutation import p_value, shuffles

POWER = 0.8
_SIMULATIONS = 300
_HALVINGS = 8
_STRAYS = 2


def _matched(face: np.ndarray, voice: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """The voices dealt out again within each stratum, to follow the faces as sizes allow."""
    clusters = max(face.max(), voice.max()) + 1
    shape = (strata.max() + 1, clusters)
    # Clusters are numbered by size, so equal numbers are the closest partners.
    room = np.minimum(contingency(strata, face, shape), contingency(strata, voice, shape))

    def queue(labels: np.ndarray) -> np.ndarray:
        """By stratum: first those whom the partner cluster has room for, then the rest."""
        cells = strata * clusters + labels
        order = np.argsort(cells, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order)) - cells[order].searchsorted(cells[order])
        return np.lexsort([labels, place >= room[strata, labels], strata])

    matched = np.empty_like(voice)
    matched[queue(face)] = voice[queue(voice)]
    return matched


def detectable_ari(
    face: np.ndarray,
    voice: np.ndarray,
    strata: np.ndarray,
    null: np.ndarray,
    alpha: float,
    seed: int,
) -> float | None:
    """The weakest agreement, as its mean ARI, that the test finds with a chance of `POWER`.

    Agreement is planted by matching voices to faces, and weakened by shuffling a share of the
    people again. Cluster sizes and strata stay as they are, so `null`, the test's own ARIs, still
    applies. None means that even the full match would be missed.
    """
    rng = np.random.default_rng(seed)
    matched, sizes = _matched(face, voice, strata), (np.bincount(face), np.bincount(voice))

    def simulate(share: float) -> np.ndarray:
        stays = rng.random(len(face)) >= share
        groups = np.where(stays, strata.max() + 1 + np.arange(len(face)), strata)
        return shared_pairs(face, matched[next(shuffles(groups, 1, rng))])

    def detected_ari(share: float) -> float | None:
        pairs = np.concatenate([simulate(share) for _ in range(_SIMULATIONS)])
        ari = adjusted_rand(pairs, *sizes)
        power = np.mean([p_value(value, null) <= alpha for value in ari])
        return float(ari.mean()) if power >= POWER else None

    weakest, low, high = detected_ari(0), 0.0, 1.0
    for _ in range(0 if weakest is None else _HALVINGS):
        share = (low + high) / 2
        if (ari := detected_ari(share)) is None:
            high = share
        else:
            weakest, low = ari, share
    return weakest


def _weighted_ari(face: np.ndarray, voice: np.ndarray, copies: np.ndarray) -> float:
    # Copies of one person would always agree, so pairs of copies are not counted.
    both, faces, voices, everyone = (
        (np.bincount(labels, copies) ** 2).sum() - copies @ copies
        for labels in (face * (voice.max() + 1) + voice, face, voice, np.zeros_like(face))
    )
    expected = faces * voices / everyone
    return (both - expected) / ((faces + voices) / 2 - expected)


def ari_interval(face: np.ndarray, voice: np.ndarray, seed: int) -> np.ndarray:
    """A 95% interval over resampled people, for these clusters as they are.

    A sample can't show a kind of person that it lacks, and a perfect match would have no width.
    So the interval also covers resamples joined by a few people with unrelated labels.
    """
    rng = np.random.default_rng([seed, 1])

    def with_and_without_strays(copies: np.ndarray) -> tuple[float, float]:
        strays = rng.poisson(_STRAYS)
        joined = (np.append(labels, rng.choice(labels, strays)) for labels in (face, voice))
        return (
            _weighted_ari(next(joined), next(joined), np.append(copies, np.ones(strays))),
            _weighted_ari(face, voice, copies),
        )

    with np.errstate(invalid="ignore"):
        ends = bootstrap_interval(with_and_without_strays, np.arange(len(face)), seed=seed)
    return np.array([ends.min(), ends.max()])
