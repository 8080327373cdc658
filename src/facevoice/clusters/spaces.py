"""The spaces in which faces and voices are clustered."""

import numpy as np

from facevoice.clusters.settings import SweepSettings
from facevoice.face.ratios import select_by_variance

KEPT_VARIANCE = 0.9999
_SMALLEST_RATIO = 1e-3  # Closed lips can meet exactly.
_ROUNDING = 1e-6
"""A spread below this is the rounding of single precision, not a difference between people."""


def standardise(features: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and spread 1. A constant column becomes 0."""
    spread = features.std(axis=0)
    return (features - features.mean(axis=0)) / np.where(spread > _ROUNDING, spread, np.inf)


def principal_components(features: np.ndarray) -> np.ndarray:
    """The same points on the fewest axes that keep `KEPT_VARIANCE`, widest first."""
    centred = features - features.mean(axis=0)
    wide = len(centred) < centred.shape[1]
    variances, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    variances, axes = variances[::-1].clip(0), axes[:, ::-1]
    kept = variances.cumsum().searchsorted(KEPT_VARIANCE * variances.sum()) + 1
    directions = np.linalg.qr(centred.T @ axes[:, :kept])[0] if wide else axes[:, :kept]
    return centred @ directions


def face_space(ratios: np.ndarray, settings: SweepSettings) -> np.ndarray:
    """Points for the rows of (people, 2278) ratios."""
    if settings.face_space == "top_variance":
        return ratios[:, select_by_variance(ratios, settings.top_ratios)]
    logs = np.log(ratios.clip(_SMALLEST_RATIO))
    if settings.face_space == "centred_log_ratios":
        # Every ratio shares the nose's length, which would otherwise be most of the variance.
        logs -= logs.mean(axis=1, keepdims=True)
    return principal_components(standardise(logs))


def voice_space(statistics: np.ndarray, settings: SweepSettings) -> np.ndarray:
    """Points for rows that hold the MFCCs' means, then their spreads."""
    means, _ = np.hsplit(statistics, 2)
    return standardise(means if settings.voice_space == "mean" else statistics)
