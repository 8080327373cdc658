"""The grouped procedure: nested validation, then the final model from all rows."""

from dataclasses import dataclass

import numpy as np

from facevoice.au.fitting import Regression, other_rows
from facevoice.au.model_file import AuModel
from facevoice.errors import TooLittleData
from facevoice.face.geometry import BROWS, EYES, JAW, MOUTH, NOSE
from facevoice.stats.intervals import bootstrap_interval

REGIONS = {"jaw": JAW, "brows": BROWS, "nose": NOSE, "eyes": EYES, "mouth": MOUTH}


@dataclass(frozen=True)
class Score:
    r2: float
    """The share of the landmarks' summed variance that is explained."""
    error: float
    """The mean distance from a predicted landmark to the true one, in eye distances."""
    r2_by_region: dict[str, float]
    r2_mean_of_coordinates: float
    """As scikit-learn averages it, counting a coordinate that hardly moves like any other."""


@dataclass(frozen=True)
class Validated:
    model: AuModel
    drawn: np.ndarray
    """The rows that the model was fitted on."""
    components: int
    fold_components: list[int]
    test: Score
    test_interval: np.ndarray
    full: Score
    least_squares: Score
    """On the test rows, as is `mean_face`."""
    mean_face: Score
    r2_by_components: np.ndarray


class _Tally:
    """One predictor's errors, gathered fold by fold."""

    def __init__(self, regression: Regression) -> None:
        self._regression = regression
        self.by_coordinate = np.zeros(136)
        self.by_row, self._distance = np.zeros((2, len(regression.y)))

    def add(self, rows: np.ndarray, terms: np.ndarray, effects: np.ndarray, y: np.ndarray) -> None:
        squares, self.by_row[rows], self._distance[rows] = self._regression.squared_residuals(
            rows, terms, effects, y
        )
        self.by_coordinate += squares

    def score(self, total: np.ndarray) -> Score:
        def r2(points: list[int]) -> float:
            errors, spread = (
                part.reshape(2, 68)[:, points] for part in (self.by_coordinate, total)
            )
            return float(1 - errors.sum() / spread.sum()) if spread.any() else np.nan

        moves = total > 0
        return Score(
            r2(list(range(68))),
            float(self._distance.mean()),
            {region: r2(points) for region, points in REGIONS.items()},
            float(1 - np.mean(self.by_coordinate[moves] / total[moves])),
        )


def validate(regression: Regression) -> Validated:
    """Score on held-out folds, each with components chosen without it, and fit on all rows."""
    everyone = np.arange(len(regression.y))
    fixed = regression.settings.components
    fixed = fixed and min(fixed, regression.most_components)
    folds = regression.folds(everyone)
    outer = regression.cross_validate(folds)
    test, least_squares, mean_face, full = (_Tally(regression) for _ in range(4))
    chosen = []
    for index, (rows, fit) in enumerate(zip(folds, outer.fits, strict=True)):
        chosen.append(fixed or _choose_components(regression, other_rows(folds, index)))
        terms = regression.terms(rows, fit.imputer) - outer.x_means[index]
        for tally, count in ((test, chosen[-1]), (least_squares, None), (mean_face, 0)):
            tally.add(rows, terms, fit.components.coefficients(count), outer.y_means[index])
    components = fixed or outer.best_components
    final = regression.fit(everyone)
    terms = regression.terms(everyone, final.imputer)
    full.add(everyone, terms, final.components.coefficients(components), np.zeros(136))
    total = np.einsum("ij,ij->j", regression.y, regression.y)
    return Validated(
        model=regression.model(final, components),
        drawn=final.drawn,
        components=components,
        fold_components=chosen,
        test=test.score(total),
        test_interval=_r2_interval(regression, folds, test.by_row),
        full=full.score(total),
        least_squares=least_squares.score(total),
        mean_face=mean_face.score(total),
        r2_by_components=1 - outer.errors / total.sum(),
    )


def _choose_components(regression: Regression, training: np.ndarray) -> int:
    folds = regression.folds(training)
    if len(folds) < 2:
        raise TooLittleData("Nearly all rows are of one subject or video. Add more of others.")
    return regression.cross_validate(folds).best_components


def _r2_interval(regression: Regression, folds: list[np.ndarray], errors: np.ndarray) -> np.ndarray:
    """By resampling what the folds kept whole: subjects, videos or blocks."""
    group, dataset = regression.data.group, regression.data.dataset
    unit = np.where(group.min() == group.max(), -1, group)
    for index, rows in enumerate(folds):
        blocked = rows[unit[rows] < 0]
        unit[blocked] = group.max() + 1 + dataset[blocked] * len(folds) + index
    unit = np.unique(unit, return_inverse=True)[1]
    missed = np.bincount(unit, errors)
    total = np.bincount(unit, np.einsum("ij,ij->i", regression.y, regression.y))
    with np.errstate(divide="ignore", invalid="ignore"):
        return bootstrap_interval(
            lambda times: 1 - times @ missed / (times @ total),
            np.arange(len(total)),
            seed=regression.seed,
        )
