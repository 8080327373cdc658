"""The worked example: synthetic faces in four close and four far groups, and two sets of voices."""

import numpy as np

from facevoice.demo.au_tables import planted_neutral

GROUP_SIZES = np.repeat([150, 30], 4)
GROUP_OFFSETS = np.repeat([0.4, 3.0], 4)
"""The spread of each group's landmarks about the neutral face, in pixels."""
FACE_NOISE = 0.5
FOLLOWING = 0.5
"""The share of people whose related voice cluster is their group. The others' is random."""
GROUPS = np.repeat(np.arange(len(GROUP_SIZES)), GROUP_SIZES)


def example_faces(seed: int) -> np.ndarray:
    """(720, 136): the x values, then the y values."""
    rng, neutral = np.random.default_rng([seed, 0]), planted_neutral()
    offsets = rng.normal(0, GROUP_OFFSETS[:, None], (len(GROUP_SIZES), len(neutral)))
    return rng.normal(neutral + offsets[GROUPS], FACE_NOISE)


def example_voices(seed: int) -> dict[str, np.ndarray]:
    rng = np.random.default_rng([seed, 1])
    strays, unrelated = rng.integers(len(GROUP_SIZES), size=(2, len(GROUPS)))
    follows = rng.random(len(GROUPS)) < FOLLOWING
    return {"related": np.where(follows, GROUPS, strays), "random": unrelated}
