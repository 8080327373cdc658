"""Distances between landmarks, as ratios to the length of the nose."""

import numpy as np
from numpy.typing import ArrayLike

from facevoice.errors import InputError
from facevoice.face.geometry import NOSE_BASE, NOSE_TOP, POINTS

RATIOS = POINTS * (POINTS - 1) // 2
_FIRST, _SECOND = np.triu_indices(POINTS, 1)
_BLOCK = 16  # Rows whose differences fit in the processor's cache together.


def _nose_lengths(landmarks: np.ndarray) -> np.ndarray:
    return np.linalg.norm(landmarks[:, NOSE_TOP] - landmarks[:, NOSE_BASE], axis=1)


def has_nose(landmarks: np.ndarray, shortest: float = 0.001) -> np.ndarray:
    """Whether each of (n, 68, 2) faces has a nose over `shortest` times its own size."""
    return _nose_lengths(landmarks) > shortest * np.ptp(landmarks, axis=1).max(axis=1)


def ratio_features(landmarks: ArrayLike) -> np.ndarray:
    """Each pair's distance over the nose's length (27-33): (n, 68, 2) to (n, 2278).

    Pairs are in the order of `numpy.triu_indices(68, 1)`. Points are in pixels, or any unit that
    both axes share.
    """
    faces = np.asarray(landmarks, np.float64)
    if faces.shape[1:] != (POINTS, 2):
        raise InputError(f"Landmarks must have the shape (n, 68, 2), not {faces.shape}.")
    if len(broken := np.flatnonzero(~np.isfinite(faces).all(axis=(1, 2)))):
        raise InputError(f"Face {broken[0]} has NaN or infinite landmarks. Leave it out.")
    if len(broken := np.flatnonzero(~has_nose(faces))):
        raise InputError(
            f"Face {broken[0]} has a nose (points 27 to 33) of almost no length, so its ratios "
            "mean nothing. Check its landmarks, or leave it out."
        )
    points = (faces[..., 0] + 1j * faces[..., 1]) / _nose_lengths(faces)[:, None]
    ratios = np.empty((len(faces), RATIOS))
    for start in range(0, len(faces), _BLOCK):
        block = points[start : start + _BLOCK]
        offsets = block.take(_FIRST, axis=1)
        offsets -= block.take(_SECOND, axis=1)
        np.abs(offsets, out=ratios[start : start + _BLOCK])
    return ratios


def select_by_variance(features: ArrayLike, n: int) -> np.ndarray:
    """The indices of the `n` columns of highest variance, highest first."""
    table = np.asarray(features)
    if table.ndim != 2 or not len(table) or not np.isfinite(mean := table.mean(0, float)).all():
        raise InputError("Features must be a 2-D array of finite numbers with at least one row.")
    if not 1 <= n <= table.shape[1]:
        raise InputError(f"n must be from 1 to the {table.shape[1]} columns, not {n}.")
    squares = np.zeros(len(mean))
    for start in range(0, len(table), _BLOCK):
        centred = table[start : start + _BLOCK] - mean
        squares += np.einsum("ij,ij->j", centred, centred)
    return np.argsort(-squares, kind="stable")[:n]
