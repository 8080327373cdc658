"""How often synthetic people are called more than one blob.

python -m benchmarks.clusters_blobs [DATA_SETS]
"""

import sys

import numpy as np

from facevoice.clusters.blob import BLOB_ALPHA, compare_with_gaussians

_SPREADS = np.array([10, 3, 2, 1, 1, 1])


def _people(kind: str, count: int, rng: np.random.Generator) -> np.ndarray:
    own, noise = rng.standard_normal((2, count, len(_SPREADS))) * _SPREADS
    if kind == "unequal clips":
        own += noise / np.sqrt(rng.zipf(1.6, (count, 1)).clip(max=30))
    if kind == "two groups 4 sd apart":
        own[::2, 0] += 4 * _SPREADS[0]
    return own


def main(data_sets: str = "200") -> None:
    for kind in ("elongated", "unequal clips", "two groups 4 sd apart"):
        for count in (16, 200):
            found = [
                compare_with_gaussians(
                    _people(kind, count, np.random.default_rng([seed, count])),
                    range(2, 6),
                    references=39,
                    restarts=2,
                    seed=seed,
                )["gaussian_p"].min()
                for seed in range(int(data_sets))
            ]
            print(
                f"{kind}, {count} people: {np.mean(np.array(found) <= BLOB_ALPHA):.1%}", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
