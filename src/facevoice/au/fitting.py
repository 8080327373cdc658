"""The regression from AUs to registered landmarks, and its validation on unseen people."""

from dataclasses import dataclass

import numpy as np

from facevoice.au.datasets import AuData
from facevoice.au.model_file import AuModel, model_terms
from facevoice.au.pls import Components, Moments, find_components
from facevoice.au.sampling import balance, split_rows
from facevoice.au.settings import AuSettings
from facevoice.au.uncoded import Imputer
from facevoice.errors import TooLittleData
from facevoice.face.registration import eye_distance, in_pyfeat_frame, register, typical_face
from facevoice.stats.centring import centre_in_place

_FEWEST_ROWS = 30
_ROWS_AT_ONCE = 4096
_ENOUGH_FOR_CORRELATIONS = 50_000


@dataclass(frozen=True)
class PlsFit:
    """Every size of model from one set of training rows."""

    components: Components
    imputer: Imputer | None
    drawn: np.ndarray
    """The rows that balancing kept."""


class Regression:
    """Registered and centred rows, and the fits that can be made from some of them."""

    def __init__(
        self, data: AuData, settings: AuSettings, template: np.ndarray | None, seed: int
    ) -> None:
        if len(data.aus) < _FEWEST_ROWS:
            raise TooLittleData(
                f"Only {len(data.aus)} rows have both a face and AUs. Give at least {_FEWEST_ROWS}."
            )
        self.data, self.settings, self.template, self.seed = data, settings, template, seed
        reference = typical_face(data.landmarks) if template is None else template
        self.x = model_terms(data.aus, settings.interactions, settings.scale_rows)
        self.y = register(data.landmarks, reference, settings.registration)
        known = ~np.isnan(self.x)
        self._x_mean = np.nansum(self.x, axis=0) / np.maximum(known.sum(axis=0), 1)
        self.mean_face = self.y.mean(axis=0)
        self.eye_distance = eye_distance(self.mean_face)
        faces = data.face if settings.centre else np.zeros_like(data.face)
        centre_in_place(self.x, faces)
        centre_in_place(self.y, faces)
        if not (np.nan_to_num(self.x).any() and self.y.any()):
            raise TooLittleData(
                "The AUs or the landmarks never vary within a subject or data set. Give several "
                "expressions of each subject, or set au.centre=false."
            )
        self.occurs = data.aus > settings.threshold
        self._complete = bool(known.all())
        coded = np.zeros((len(data.datasets), known.shape[1]), bool)
        present, starts = np.unique(data.dataset, return_index=True)
        coded[present] = np.logical_or.reduceat(known, starts)
        self._codings, coding = np.unique(coded, axis=0, return_inverse=True)
        self._coding = coding.ravel()[data.dataset]

    @property
    def most_components(self) -> int:
        return self.x.shape[1]

    def folds(self, rows: np.ndarray) -> list[np.ndarray]:
        """The rows of each fold that has any."""
        group, dataset = self.data.group[rows], self.data.dataset[rows]
        fold = split_rows(group, dataset, self.settings.folds, seed=self.seed)
        return [rows[fold == index] for index in np.flatnonzero(np.bincount(fold))]

    def fit(self, rows: np.ndarray) -> PlsFit:
        """Balance, learn to stand in for uncoded AUs, and find the components: from `rows` only."""
        natural = rows[:: 1 + len(rows) // _ENOUGH_FOR_CORRELATIONS]
        if self.settings.rows_per_au:
            rows = rows[balance(self.occurs[rows], self.settings.rows_per_au, seed=self.seed)]
        imputer = None
        if not self._complete:
            imputer = Imputer.learn(
                self.x[rows], self.y[rows], self._coding[rows], self._codings, self.x[natural]
            )
        moments = Moments.of(self.terms(rows, imputer), self.y, rows)
        # AUs share one scale and landmarks one unit. Standardising would inflate the AUs that
        # hardly occur, and the jitter of points that hardly move.
        components = find_components(moments, self.most_components, standardise=False)
        return PlsFit(components, imputer, rows)

    def terms(self, rows: np.ndarray, imputer: Imputer | None) -> np.ndarray:
        return imputer.fill(self.x[rows], self._coding[rows]) if imputer else self.x[rows]

    def cross_validate(self, folds: list[np.ndarray]) -> "CrossValidation":
        """Fit without each fold in turn, and score every number of components on it."""
        fits = [self.fit(other_rows(folds, index)) for index in range(len(folds))]
        tests = [
            Moments.of(self.terms(rows, fit.imputer), self.y, rows)
            for rows, fit in zip(folds, fits, strict=True)
        ]
        # Each model goes through the mean of its training rows as they occur, not as balanced.
        shares = np.array([test.rows for test in tests]) * (1 - np.eye(len(folds)))
        shares /= shares.sum(axis=1, keepdims=True)
        x_means = shares @ np.array([test.x_mean for test in tests])
        y_means = shares @ np.array([test.y_mean for test in tests])
        errors = sum(
            fit.components.squared_errors(test, x_mean, y_mean)
            for fit, test, x_mean, y_mean in zip(fits, tests, x_means, y_means, strict=True)
        )
        return CrossValidation(fits, x_means, y_means, np.asarray(errors))

    def squared_residuals(
        self, rows: np.ndarray, terms: np.ndarray, effects: np.ndarray, through: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Squared errors summed by coordinate and by row, and each row's mean distance."""
        by_coordinate, by_row, distance = np.zeros(136), np.empty(len(rows)), np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            squares = (self.y[rows[part]] - through - terms[part] @ effects) ** 2
            by_coordinate += squares.sum(axis=0)
            by_row[part] = squares.sum(axis=1)
            distance[part] = np.sqrt(squares[:, :68] + squares[:, 68:]).mean(axis=1)
        return by_coordinate, by_row, distance / self.eye_distance

    def model(self, fit: PlsFit, components: int) -> AuModel:
        """The fit as a face at zero AUs and its displacements, in the frame to be exported."""
        effects = fit.components.coefficients(components)
        neutral = self.mean_face - self._x_mean @ effects
        if self.template is not None:
            neutral = self.template
        elif self.settings.registration != "none":
            placed = in_pyfeat_frame(np.vstack([neutral, neutral + effects]), neutral)
            neutral, effects = placed[0], placed[1:] - placed[0]
        settings = self.settings
        return AuModel(
            self.data.names, neutral, effects, settings.interactions, settings.scale_rows
        )


@dataclass(frozen=True)
class CrossValidation:
    fits: list[PlsFit]
    x_means: np.ndarray
    y_means: np.ndarray
    errors: np.ndarray
    """The squared error on the held-out rows, with 1, 2, ... components."""

    @property
    def best_components(self) -> int:
        """The fewest components that do as well as any number."""
        return int(np.argmax(self.errors <= self.errors.min() + 1e-9 * self.errors.max())) + 1


def other_rows(folds: list[np.ndarray], held_out: int) -> np.ndarray:
    return np.sort(np.concatenate(folds[:held_out] + folds[held_out + 1 :]))
