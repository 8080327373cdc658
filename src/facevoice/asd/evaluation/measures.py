"""A model's figures on the val split, with intervals from resampling whole videos or people."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from facevoice.asd.detector import THRESHOLD
from facevoice.asd.evaluation.metrics import Ranking, accuracy, average_precision, f1_score
from facevoice.asd.evaluation.scoring import CONDITIONS, dubbing_test
from facevoice.stats.intervals import bootstrap_interval

_DRAWS = 500
# Each group holds the values below its number.
_FACE_WIDTHS = {"under 64 px": 64, "64 to 128 px": 128, "over 128 px": np.inf}
_FACE_COUNTS = {"1 face": 2, "2 faces": 3, "3 or more faces": np.inf}


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Measures:
    estimates: dict[str, Estimate]
    """`ap`, `auc`, `f1`, `accuracy`, and the AP of each control, `correlator` and `dubbing`."""
    curves: dict[str, tuple[np.ndarray, np.ndarray]]
    """Recall and precision, for `ap`, `correlator` and each control."""
    chance: float
    """The share of speaking frames, which is the AP of a guess."""
    dubbing_chance: float
    speaking_marked: float
    dubbed_marked: float
    doubted_marked: float
    """The share marked of the speaking frames that cleaning kept in doubt, or NaN."""
    breakdown: pd.DataFrame


@dataclass(frozen=True)
class TestedModel:
    metadata: dict[str, Any]
    """Its checkpoint's."""
    look_ahead: float
    sound_feature: str
    best_epoch: int | None
    """None for a checkpoint that the user gave."""


def _share(marks: np.ndarray) -> float:
    return float(marks.mean()) if len(marks) else np.nan


def _breakdown(frames: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    labels, rows = frames["speaking"].to_numpy(), []
    for by, column, limits in (
        ("face width", "width", _FACE_WIDTHS),
        ("in the frame", "faces", _FACE_COUNTS),
    ):
        bins = np.digitize(frames[column], list(limits.values()))
        for number, name in enumerate(limits):
            inside = bins == number
            if inside.any():
                truth = labels[inside]
                ap = average_precision(truth, scores[inside]) if truth.any() else np.nan
                rows.append((by, name, len(truth), ap, truth.mean()))
    return pd.DataFrame(rows, columns=["by", "group", "frames", "ap", "chance"])


def measure(frames: pd.DataFrame, scores: np.ndarray, floor: np.ndarray, seed: int) -> Measures:
    """`scores` has a row for each of CONDITIONS, and `floor` is the correlator's."""

    def estimate(statistic: Callable[..., float], groups: np.ndarray) -> Estimate:
        low, high = bootstrap_interval(statistic, groups, seed=seed, draws=_DRAWS)
        return Estimate(statistic(), low, high)

    labels, groups = frames["speaking"].to_numpy(), frames["group"].cat.codes.to_numpy()
    controls = dict(zip(CONDITIONS, scores, strict=True))
    own = controls.pop("own")
    rankings = {
        name: Ranking(labels, row)
        for name, row in {"ap": own, "correlator": floor, **controls}.items()
    }
    statistics: dict[str, Callable[..., float]] = {
        name: ranking.average_precision for name, ranking in rankings.items()
    }
    statistics["auc"] = rankings["ap"].auc
    statistics["f1"] = partial(f1_score, labels, own >= THRESHOLD)
    statistics["accuracy"] = partial(accuracy, labels, own >= THRESHOLD)
    estimates = {name: estimate(statistic, groups) for name, statistic in statistics.items()}

    right, dubbing_scores, dubbing_groups = dubbing_test(frames, own, controls["swapped"])
    dubbing = Ranking(right, dubbing_scores).average_precision
    estimates["dubbing"] = estimate(dubbing, dubbing_groups)
    marked = dubbing_scores >= THRESHOLD
    doubted = labels & frames["doubted"].to_numpy()
    return Measures(
        estimates,
        {name: ranking.curve() for name, ranking in rankings.items()},
        chance=labels.mean(),
        dubbing_chance=right.mean(),
        speaking_marked=_share(marked[right]),
        dubbed_marked=_share(marked[~right]),
        doubted_marked=_share(own[doubted] >= THRESHOLD),
        breakdown=_breakdown(frames, own),
    )
