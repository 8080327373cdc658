"""The agreement test and the k-sweep against scikit-learn."""

import sys
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score

from benchmarks.timing import best_times, print_row
from facevoice.clusters.agreement import cross_modal_agreement
from facevoice.clusters.sweep import sweep_k


def _permutation_loop(face: np.ndarray, voice: np.ndarray) -> list[float]:
    rng = np.random.default_rng(0)
    return [adjusted_rand_score(face, rng.permutation(voice)) for _ in range(1000)]


def time_permutations(people: int, target: float | None) -> None:
    face, voice = np.random.default_rng(0).integers(8, size=(2, people))
    works = (partial(work, face, voice) for work in (cross_modal_agreement, _permutation_loop))
    ours, theirs = best_times(*works, repeats=3)
    peer = "a loop over `adjusted_rand_score`"
    print_row(f"1,000 permutations, n = {people:,}", peer, ours, theirs, target)


def time_sweep(name: str, points: np.ndarray, target: float | None) -> None:
    inertia = {}

    def ours() -> None:
        inertia["ours"] = sweep_k(points)["inertia"].to_numpy()

    def theirs() -> None:
        fits = [KMeans(k, n_init=10, random_state=0).fit(points) for k in range(2, 13)]
        for fit in fits:
            silhouette_score(points, fit.labels_)
        inertia["theirs"] = np.array([fit.inertia_ for fit in fits])

    work = f"sweep of k 2-12, {len(points):,} x {points.shape[1]}, {name}"
    our_time, their_time = best_times(ours, theirs, repeats=2, warm_up=False)
    print_row(work, "`KMeans(n_init=10)` and `silhouette_score`", our_time, their_time, target)
    excess = (inertia["ours"] / inertia["theirs"] - 1).max()
    print(f"{work}: inertia at most {excess:+.2%} from the peer's", file=sys.stderr)


def main() -> None:
    for people, target in [(48, None), (720, 60), (20_000, 60)]:
        time_permutations(people, target)
    for people, target in [(720, None), (10_000, 7)]:
        groups, _ = make_blobs(people, 26, centers=8, cluster_std=4, random_state=0)
        time_sweep("eight groups", groups, target)
        time_sweep("one blob", np.random.default_rng(0).standard_normal((people, 26)), target)


if __name__ == "__main__":
    main()
