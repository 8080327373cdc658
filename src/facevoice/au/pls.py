"""Partial least squares from cross-products, so that the rows are read once.

This is Dayal and MacGregor's second kernel algorithm. It gives what scikit-learn's
`PLSRegression` converges to.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dsyevr
from sklearn.cross_decomposition import PLSRegression

from facevoice.errors import InputError

_ROWS_IN_CACHE = 200
_NEGLIGIBLE = 1e-12
_NARROW = 1e-4


@dataclass(frozen=True)
class Moments:
    """Means, and sums of products about them. Of the targets' own, only the squares are kept."""

    rows: int
    x_mean: np.ndarray
    y_mean: np.ndarray
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> Moments:
        rows, inputs = x.shape
        parts = [slice(start, start + _ROWS_IN_CACHE) for start in range(0, rows, _ROWS_IN_CACHE)]
        # Measuring from the first row keeps precision, and makes constant columns exactly zero.
        # For the targets that takes a fifth of the time, so it is done only where it matters.
        top = y[parts[0]]
        far_from_zero = (np.ptp(top, axis=0) < _NARROW * np.abs(top[0])).any()
        x_origin, y_origin = x[0], top[0] * far_from_zero
        with_ones = np.ones((rows, inputs + 1))
        np.subtract(x, x_origin, out=with_ones[:, :-1])
        xx = with_ones.T @ with_ones
        xy, yy = np.zeros((inputs + 1, y.shape[1])), np.zeros(y.shape[1])
        for part in parts:
            y_part = y[part]
            if far_from_zero:
                y_part = y_part - y_origin
            yy += np.einsum("ij,ij->j", y_part, y_part)  # First, since it fills the cache fastest.
            xy += with_ones[part].T @ y_part
        x_shift, y_shift = xx[-1, :-1] / rows, xy[-1] / rows
        return cls(
            rows,
            x_origin + x_shift,
            y_origin + y_shift,
            xx[:-1, :-1] - rows * np.outer(x_shift, x_shift),
            xy[:-1] - rows * np.outer(x_shift, y_shift),
            yy - rows * y_shift**2,
        )


@dataclass(frozen=True)
class Components:
    """PLS components, one per row, in units of the spreads. Any leading few are a smaller model."""

    weights: np.ndarray
    rotations: np.ndarray
    x_loadings: np.ndarray
    y_loadings: np.ndarray
    x_spread: np.ndarray
    y_spread: np.ndarray

    def coefficients(self, count: int | None = None) -> np.ndarray:
        """(inputs, targets) in the data's units, from the first `count` components."""
        scaled = self.rotations[:count].T @ self.y_loadings[:count]
        return scaled * self.y_spread / self.x_spread[:, None]

    def squared_errors(self, test: Moments, x_mean: np.ndarray, y_mean: np.ndarray) -> np.ndarray:
        """The summed squared error with 1, 2, ... components, for a model through these means."""
        x_shift, y_shift = test.x_mean - x_mean, test.y_mean - y_mean
        xx = test.xx + test.rows * np.outer(x_shift, x_shift)
        xy = test.xy + test.rows * np.outer(x_shift, y_shift)
        to_scores, to_targets = self.rotations / self.x_spread, self.y_loadings * self.y_spread
        explained = np.cumsum(((to_scores @ xy) * to_targets).sum(axis=1))
        overlaps = (to_scores @ xx @ to_scores.T) * (to_targets @ to_targets.T)
        predicted = overlaps.cumsum(axis=0).cumsum(axis=1).diagonal()
        return test.yy.sum() + test.rows * y_shift @ y_shift - 2 * explained + predicted


def find_components(moments: Moments, count: int, *, standardise: bool) -> Components:
    """The first `count` components. Those past the rank of the data are zero."""
    x_spread, y_spread = (
        _spread(squares, moments.rows) if standardise else np.ones(len(squares))
        for squares in (moments.xx.diagonal(), moments.yy)
    )
    xx = moments.xx / np.outer(x_spread, x_spread)
    xy = moments.xy / np.outer(x_spread, y_spread)
    inputs, targets = xy.shape
    weights, rotations, x_loadings = np.zeros((3, count, inputs))
    y_loadings = np.zeros((count, targets))
    for index in range(count):
        strength, vector, *_ = dsyevr(xy @ xy.T, range="I", il=inputs, iu=inputs)
        weight = vector[:, 0]
        rotation = weight - (x_loadings @ weight) @ rotations
        projected = xx @ rotation
        score_squares = rotation @ projected
        if min(score_squares, abs(strength[0]) ** 0.5) <= _NEGLIGIBLE * moments.rows:
            break
        weights[index], rotations[index] = weight, rotation
        x_loadings[index] = projected / score_squares
        y_loadings[index] = rotation @ xy / score_squares
        xy -= projected[:, None] * y_loadings[index]
    # scikit-learn's convention: each weight vector's largest entry is positive.
    signs = np.sign(np.take_along_axis(weights, np.abs(weights).argmax(axis=1)[:, None], axis=1))
    signed = (signs * part for part in (weights, rotations, x_loadings, y_loadings))
    return Components(*signed, x_spread=x_spread, y_spread=y_spread)  # type: ignore[misc]


def _spread(squares: np.ndarray, rows: int) -> np.ndarray:
    return np.where(squares > 0, np.sqrt(np.abs(squares) / max(rows - 1, 1)), 1.0)


def as_regressor(
    components: Components, x_mean: np.ndarray, y_mean: np.ndarray, names: ArrayLike | None = None
) -> PLSRegression:
    """A plain fitted `PLSRegression`, which py-feat accepts and which unpickles without us."""
    model = PLSRegression(n_components=len(components.weights))
    vars(model).update(
        x_weights_=components.weights.T,
        x_rotations_=components.rotations.T,
        x_loadings_=components.x_loadings.T,
        y_weights_=components.y_loadings.T,
        y_loadings_=components.y_loadings.T,
        coef_=components.coefficients().T,
        intercept_=y_mean,
        n_features_in_=len(x_mean),
        _n_features_out=len(components.weights),
        _x_mean=x_mean,
        _y_mean=y_mean,
        _x_std=components.x_spread,
        _y_std=components.y_spread,
        _predict_1d=False,
    )
    if names is not None:
        model.feature_names_in_ = np.asarray(names, object)
    return model


def fit_pls(aus: ArrayLike, landmarks: ArrayLike, n_components: int) -> PLSRegression:
    """Fit as `PLSRegression` does, on the data as given: no registering and no balancing.

    `aus` is (rows, AUs); a DataFrame's column names are kept. `landmarks` is (rows, 136), the 68
    x values and then the 68 y values, or (rows, 68, 2). The model predicts (rows, 136).
    """
    x, y = np.asarray(aus, float), np.asarray(landmarks, float)
    if y.shape[1:] == (68, 2):
        y = y.transpose(0, 2, 1).reshape(-1, 136)
    if x.ndim != 2 or y.ndim != 2 or len(x) != len(y) or len(x) < 2:
        raise InputError(
            f"The AUs have shape {x.shape} and the landmarks {y.shape}. "
            "Give two tables with the same number of rows, at least two."
        )
    if not (isinstance(n_components, int | np.integer) and 1 <= n_components <= x.shape[1]):
        raise InputError(f"n_components is {n_components}. Choose from 1 to {x.shape[1]}.")
    with np.errstate(invalid="ignore"):
        moments = Moments.of(x, y)
    if not (np.isfinite(moments.xx).all() and np.isfinite(moments.yy).all()):
        row = np.flatnonzero(~np.isfinite((x**2).sum(axis=1) + (y**2).sum(axis=1)))[0]
        raise InputError(f"Row {row} (from 0) has a missing or infinite value. Drop such rows.")
    columns = getattr(aus, "columns", None)
    names = columns if columns is not None and all(isinstance(c, str) for c in columns) else None
    components = find_components(moments, n_components, standardise=True)
    return as_regressor(components, moments.x_mean, moments.y_mean, names)
