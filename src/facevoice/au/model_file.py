"""The AU model, and its HDF5 file in the layout that py-feat loads."""

import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import h5py
import numpy as np

from facevoice.au.names import PYFEAT_AUS, au_name
from facevoice.errors import InputError
from facevoice.io.versions import VERSION_KEY, check_version

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

FORMAT_VERSION = 2
"""Version 1 has no evidence, and is otherwise the same."""
_MOST_TERMS = 64 * 65 // 2
_OWN_USE_ONLY = "py-feat can't load this model, which has interaction terms or scales its rows."


def model_terms(aus: np.ndarray, interactions: bool, scale_rows: bool) -> np.ndarray:
    """The regression's inputs: the AUs, standardised by row or not, then their products if any."""
    terms = np.array(aus, float)
    if scale_rows:
        terms -= np.nanmean(terms, axis=1, keepdims=True)
        spread = np.nanstd(terms, axis=1, keepdims=True)
        terms /= np.where(spread > 1e-12, spread, 1)
    if interactions:
        products = [terms[:, [au]] * terms[:, au + 1 :] for au in range(terms.shape[1])]
        terms = np.hstack([terms, *products])
    return terms


@dataclass(frozen=True)
class Evidence:
    """What validation found of a model. It is saved with it, so that drawings can repeat it."""

    r2_test: float
    r2_interval: tuple[float, float]
    verdicts: list[str]
    """For each AU: `supported`, `uncertain`, `wrong way` or `not checked`."""

    @property
    def warning(self) -> str:
        """Empty if the model clearly beats the mean face."""
        if self.r2_test > 0 and self.r2_interval[0] > 0:
            return ""
        how = "not clearly better" if self.r2_test > 0 else "no better"
        return f"This model is {how} than the mean face (test R² {self.r2_test:z.2f})."


@dataclass(frozen=True)
class AuModel:
    """A face as a neutral face plus a displacement for each term."""

    names: list[str]
    neutral: np.ndarray
    """(136,): the x values, then the y values."""
    effects: np.ndarray
    """(terms, 136)."""
    interactions: bool = False
    scale_rows: bool = False
    evidence: Evidence | None = None

    @property
    def warning(self) -> str:
        return self.evidence.warning if self.evidence else ""

    def unsupported(self, aus: np.ndarray) -> list[str]:
        """Of the AUs that are active in a vector, those whose effect the data did not support."""
        if not self.evidence:
            return []
        doubted = np.isin(self.evidence.verdicts, ["uncertain", "wrong way"])
        return [self.names[index] for index in np.flatnonzero(doubted & (aus > 0))]

    @property
    def suits_pyfeat(self) -> bool:
        return not (self.interactions or self.scale_rows)

    def predict(self, aus: np.ndarray) -> np.ndarray:
        """(rows, AUs) to (rows, 136)."""
        return self.neutral + model_terms(aus, self.interactions, self.scale_rows) @ self.effects

    def as_sklearn(self) -> BaseEstimator:
        """A `PLSRegression`, behind a step that makes the terms if they are not just the AUs."""
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import FunctionTransformer

        from facevoice.au.pls import Components, as_regressor

        terms = len(self.effects)
        same = np.eye(terms)
        components = Components(same, same, same, self.effects, np.ones(terms), np.ones(136))
        if self.suits_pyfeat:
            return as_regressor(components, np.zeros(terms), self.neutral, self.names)
        options = {"interactions": self.interactions, "scale_rows": self.scale_rows}
        expand = FunctionTransformer(model_terms, kw_args=options, validate=True)
        expand.feature_names_in_ = np.array(self.names, object)
        expand.n_features_in_ = len(self.names)
        return make_pipeline(expand, as_regressor(components, np.zeros(terms), self.neutral))


def write_model(
    model: AuModel, path: Path, name: str, training: Iterable[tuple[np.ndarray, np.ndarray]] = ()
) -> None:
    """Save a model. `training` has chunks of its rows' AUs and landmarks, to be stored with it."""
    terms = len(model.effects)
    arrays = {"coef": model.effects, "intercept": model.neutral}
    attributes = {
        VERSION_KEY: FORMAT_VERSION,
        "aus": " ".join(model.names),
        "interactions": model.interactions,
        "scale_rows": model.scale_rows,
    }
    if model.suits_pyfeat:
        # Means and spreads are folded into the coefficients, since versions of scikit-learn
        # differ in whether they apply them.
        arrays |= {"x_mean": np.zeros(terms), "x_std": np.ones(terms), "x_weights": np.eye(terms)}
        arrays |= {"y_mean": model.neutral, "y_std": np.ones(136)}
        attributes |= {
            "model_name": name,
            "skversion": version("scikit-learn"),
            "pyversion": platform.python_version(),
        }
    else:
        attributes["note"] = _OWN_USE_ONLY
    if model.evidence:
        attributes |= {
            "r2_test": model.evidence.r2_test,
            "r2_test_interval": model.evidence.r2_interval,
            "verdicts": ",".join(model.evidence.verdicts),
        }
    if model.warning:
        attributes["warning"] = model.warning
    with h5py.File(path, "w") as file:
        file.update(arrays)
        file.attrs.update(attributes)
        for aus, landmarks in training:
            _append(file, "x_train", aus)
            _append(file, "y_train", landmarks)


def _append(file: h5py.File, name: str, rows: np.ndarray) -> None:
    if name not in file:
        file.create_dataset(name, (0, rows.shape[1]), float, maxshape=(None, rows.shape[1]))
    start = len(file[name])
    file[name].resize(start + len(rows), axis=0)
    file[name][start:] = rows


def read_model(path: Path, aus: Sequence[str | int] | None = None) -> AuModel:
    """Read our file or py-feat's. `aus` names the inputs of a py-feat model, if unusual."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Give the path of a model.h5.")
    try:
        with h5py.File(path) as file:
            if VERSION_KEY not in file.attrs:
                model = _read_pyfeat(file, aus)
            else:
                check_version(path, file.attrs[VERSION_KEY], FORMAT_VERSION)
                model = AuModel(
                    file.attrs["aus"].split(),
                    _array(file, "intercept"),
                    _array(file, "coef"),
                    bool(file.attrs["interactions"]),
                    bool(file.attrs["scale_rows"]),
                    _read_evidence(file),
                )
        if model.predict(np.zeros((1, len(model.names)))).shape != (1, 136):
            raise ValueError("it does not predict 136 values")
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}: this is not an AU model ({error}). Give the HDF5 file (.h5) of facevoice or "
            "py-feat. A joblib file is never loaded, since loading one can run code."
        ) from None
    return model


def _array(file: h5py.File, name: str) -> np.ndarray:
    if file[name].size > _MOST_TERMS * 136:
        raise ValueError(f"{name} is too large")
    values = np.asarray(file[name], float)
    if not np.isfinite(values).all():
        raise ValueError(f"{name} has missing values")
    return values


def _read_evidence(file: h5py.File) -> Evidence | None:
    if "verdicts" not in file.attrs:
        return None
    verdicts = file.attrs["verdicts"].split(",")
    if len(verdicts) != len(file.attrs["aus"].split()):
        raise ValueError("it has not one verdict for each AU")
    low, high = map(float, file.attrs["r2_test_interval"])
    return Evidence(float(file.attrs["r2_test"]), (low, high), verdicts)


def _read_pyfeat(file: h5py.File, aus: Sequence[str | int] | None) -> AuModel:
    effects = _array(file, "coef")
    effects = effects.T if len(effects) == 136 else effects
    # Before 1.5, scikit-learn's coefficients applied to standardised inputs.
    release = [int(part) for part in re.findall(r"\d+", str(file.attrs.get("skversion", "0")))]
    if release < [1, 5]:
        effects = effects / _array(file, "x_std")[:, None]
    names = list(PYFEAT_AUS if aus is None else map(au_name, aus))
    if len(names) != len(effects):
        raise InputError(
            f"{file.filename}: this model takes {len(effects)} AUs and doesn't name them. List "
            "them in order, with aus= in Python or --aus on the command line."
        )
    return AuModel(names, _array(file, "y_mean") - _array(file, "x_mean") @ effects, effects)


def load_au_model(
    path: str | PathLike[str], aus: Sequence[str | int] | None = None
) -> BaseEstimator:
    """A fitted scikit-learn regressor from our HDF5 file or py-feat's. No code in the file runs.

    It takes the AUs in `feature_names_in_`, each from 0 to 1, and predicts 68 x values, then 68 y
    values. `aus` names the inputs of a py-feat model that doesn't have py-feat's usual 20.
    """
    return read_model(Path(path), aus).as_sklearn()
