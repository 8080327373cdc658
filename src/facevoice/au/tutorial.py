"""The procedure of py-feat's training tutorial, faults included, for comparison with ours."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold

from facevoice.au.datasets import AuData
from facevoice.au.fitting import Regression
from facevoice.au.model_file import AuModel, model_terms
from facevoice.au.pls import fit_pls
from facevoice.au.settings import AuSettings
from facevoice.au.validation import validate
from facevoice.errors import TooLittleData
from facevoice.face.registration import register, typical_face


@dataclass(frozen=True)
class TutorialFit:
    model: AuModel
    drawn: np.ndarray
    components: int
    r2_test: float
    r2_full: float
    r2_regrouped: float
    """The same target and measure, but split by group first and scored on every held-out row."""


def follow_tutorial(
    data: AuData, settings: AuSettings, template: np.ndarray | None, seed: int
) -> TutorialFit:
    """Uncoded AUs count as absent, rows are drawn before the split, and folds are not shuffled."""
    aus = np.nan_to_num(data.aus)
    drawn = _draw(aus > settings.threshold, settings.rows_per_au, seed)
    if len(drawn) < 2 * settings.folds:
        raise TooLittleData(
            "The tutorial's procedure uses only rows with an AU above au.threshold, and there are "
            f"{len(drawn)}. Lower the threshold."
        )
    reference = typical_face(data.landmarks) if template is None else template
    x = model_terms(aus[drawn], settings.interactions, settings.scale_rows)
    y = register(data.landmarks[drawn], reference, "affine")
    components = min(settings.components or x.shape[1], x.shape[1])
    scores = [
        fit_pls(x[train], y[train], components).score(x[test], y[test])
        for train, test in KFold(settings.folds).split(x)
    ]
    final = fit_pls(x, y, components)
    neutral = final.predict(np.zeros((1, x.shape[1])))[0]
    model = AuModel(data.names, neutral, final.coef_.T, settings.interactions, settings.scale_rows)
    same_target = {"registration": "affine", "centre": False, "components": components}
    regrouped = validate(Regression(data, settings.model_copy(update=same_target), template, seed))
    return TutorialFit(
        model,
        drawn,
        components,
        float(np.mean(scores)),
        float(final.score(x, y)),
        regrouped.test.r2_mean_of_coordinates,
    )


def _draw(occurs: np.ndarray, rows_per_au: int | None, seed: int) -> np.ndarray:
    """A block of rows for each AU in turn, with repeats where it has too few."""
    if rows_per_au is None:
        return np.arange(len(occurs))
    rng = np.random.default_rng(seed)
    blocks = [
        rng.choice(rows, rows_per_au, replace=len(rows) < rows_per_au)
        for rows in map(np.flatnonzero, occurs.T)
        if len(rows)
    ]
    return np.concatenate([np.zeros(0, int), *blocks])
