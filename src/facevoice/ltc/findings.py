"""What the LTC branch finds, as plain data that needs no torch."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevoice.ltc.scores import Scores
from facevoice.ltc.settings import ModelName
from facevoice.training.history import Fit


@dataclass(frozen=True)
class Learned:
    """What is reported of one trained network."""

    parameters: int
    time_constants: np.ndarray
    """In steps of its input. A GRU has none."""


@dataclass(frozen=True)
class Evaluation:
    model: ModelName
    learned: list[Learned]
    fits: list[Fit]
    tested: pd.DataFrame
    """The test clips, with their `fold` and their `predicted` label."""
    probabilities: np.ndarray
    scores: Scores


@dataclass(frozen=True)
class Design:
    """What was tested, and how."""

    classes: list[str]
    sheet_split: bool
    people_on_both_sides: int
    clips_of_lone_classes: int
