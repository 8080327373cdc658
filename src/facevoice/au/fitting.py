"""The regression from AUs to landmarks with pose held fixed, from cross-products alone."""

import numpy as np

from facevoice.au.model_file import AuModel
from facevoice.au.pls import Components, Moments, find_components
from facevoice.au.pose import ONE_DEGREE, POSE_TERMS
from facevoice.au.products import Products
from facevoice.au.uncoded import learn_completions
from facevoice.face.registration import in_pyfeat_frame

# Ridge penalties, as shares of a typical AU's variance, the strongest first so that it wins a tie.
# On noise a validation picks the strongest there is. This one takes about a quarter off a move,
# where a stronger one, like a single component, would leave one faint face for every expression.
PENALTIES = (0.3, 0.1, 0.03, 0.01, 0.001)
_TINY = 1e-12
_POSE = slice(POSE_TERMS)


class Regression:
    """Each unit's cross-products, with pose taken out and uncoded AUs filled in.

    Both are learned from the `training` units alone (a flag for each), and applied to all.
    """

    def __init__(self, products: Products, training: np.ndarray) -> None:
        self.products, self.training = products, training
        units, terms = len(training), products.codings.shape[1]
        self._to_terms, self._pose_effects = self._learn_adjustments()
        self.rows = np.bincount(products.unit_of_cell, products.rows)
        self.xx, self.xy = np.zeros((units, terms, terms)), np.zeros((units, terms, 136))
        self.yy = np.zeros((units, 136))
        for cell, unit in enumerate(products.unit_of_cell):
            stratum = products.stratum_of_cell[cell]
            to_terms, pose_effects = self._to_terms[stratum], self._pose_effects[stratum]
            xx, xy, yy = products.xx[cell], products.xy[cell], products.yy[cell]
            self.xx[unit] += to_terms.T @ xx @ to_terms
            self.xy[unit] += to_terms.T @ (xy - xx[:, _POSE] @ pose_effects)
            self.yy[unit] += _squared_errors(xx[_POSE, _POSE], xy[_POSE], yy, pose_effects)

    def _learn_adjustments(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """For each stratum, the map from its inputs to pose-free terms, and pose's own effect.

        Each detector has its own bias on turned heads, and its own signs for the angles.
        """
        products = self.products
        to_coded, pose_effects, moments = [], [], []
        for stratum, coded in enumerate(products.codings):
            cells = (products.stratum_of_cell == stratum) & self.training[products.unit_of_cell]
            xx, xy = products.xx[cells].sum(axis=0), products.xy[cells].sum(axis=0)
            rows = products.rows[cells].sum()
            # Heads that moved by under a degree say nothing of what a turn does.
            pose = xx[_POSE, _POSE] + (rows * ONE_DEGREE**2 + _TINY) * np.eye(POSE_TERMS)
            on_terms = np.linalg.solve(pose, xx[_POSE, POSE_TERMS:])
            on_face = np.linalg.solve(pose, xy[_POSE])
            free = np.vstack([-on_terms, np.eye(len(coded))])[:, coded]
            free_xy = free.T @ (xy - xx[:, _POSE] @ on_face)
            moments.append(_centred(rows, free.T @ xx @ free, free_xy, np.zeros(136)))
            to_coded.append(free)
            pose_effects.append(on_face)
        completions = learn_completions(products.codings, products.covariance, moments)
        return list(map(np.matmul, to_coded, completions, strict=True)), pose_effects

    def moments(self, weights: np.ndarray) -> Moments:
        """Of all units, each counted `weights` times."""
        weights = weights.astype(float)
        xx, xy, yy = (np.tensordot(weights, part, axes=1) for part in (self.xx, self.xy, self.yy))
        return _centred(int(weights @ self.rows), xx, xy, yy)

    def squared_errors(self, effects: np.ndarray, units: np.ndarray) -> np.ndarray:
        """(units, 136), summed over each unit's rows."""
        return _squared_errors(self.xx[units], self.xy[units], self.yy[units], effects)

    def distances(self, effects: np.ndarray, units: np.ndarray) -> np.ndarray:
        """For these units' rows in the sample, a landmark's mean distance from its prediction."""
        products, sample = self.products, self.products.sample
        wanted = units[products.unit_of_cell[sample.cell]]
        x, missed = sample.inputs[wanted], sample.landmarks[wanted]
        stratum = products.stratum_of_cell[sample.cell[wanted]]
        for index in np.unique(stratum):
            rows = stratum == index
            missed[rows] -= x[rows, _POSE] @ self._pose_effects[index]
            missed[rows] -= x[rows] @ self._to_terms[index] @ effects
        return np.hypot(missed[:, :68], missed[:, 68:]).mean(axis=1)

    def choose_penalty(self) -> float:
        """The penalty that best predicts each training fold from the others."""
        fold, errors = self.products.fold_of_unit, np.zeros(len(PENALTIES))
        for held_out in np.unique(fold[self.training]):
            moments = self.moments(self.training & (fold != held_out))
            for index, penalty in enumerate(PENALTIES):
                errors[index] += self.squared_errors(
                    ridge(moments, penalty), fold == held_out
                ).sum()
        return PENALTIES[errors.argmin()]


def _centred(rows: int, xx: np.ndarray, xy: np.ndarray, yy: np.ndarray) -> Moments:
    return Moments(rows, np.zeros(len(xx)), np.zeros(len(yy)), xx, xy, yy)


def _squared_errors(
    xx: np.ndarray, xy: np.ndarray, yy: np.ndarray, effects: np.ndarray
) -> np.ndarray:
    return yy + (effects * (xx @ effects - 2 * xy)).sum(axis=-2)


def ridge(moments: Moments, penalty: float) -> np.ndarray:
    """(terms, 136): PLS with all its components, which is least squares, and a ridge penalty."""
    squares = moments.xx.diagonal()
    varies = squares > _TINY * moments.rows
    typical = np.median(squares[varies]) if varies.any() else 1
    return np.linalg.solve(moments.xx + penalty * typical * np.eye(len(squares)), moments.xy)


def all_components(moments: Moments) -> Components:
    # AUs share one scale and landmarks one unit. Standardising would inflate the AUs that hardly
    # occur, and the jitter of points that hardly move.
    return find_components(moments, len(moments.xx), standardise=False)


def as_model(products: Products, effects: np.ndarray) -> AuModel:
    """The fit as a face at zero AUs and its displacements, in the frame to be exported."""
    settings = products.settings
    neutral = products.mean_face - products.mean_terms @ effects
    if products.template is not None:
        neutral = products.template
    elif settings.registration != "none":
        placed = in_pyfeat_frame(np.vstack([neutral, neutral + effects]), neutral)
        neutral, effects = placed[0], placed[1:] - placed[0]
    names = products.data.names
    return AuModel(names, neutral, effects, settings.interactions, settings.scale_rows)
