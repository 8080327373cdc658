"""A worked example: tell the frequency of a sinusoid that was sampled at uneven times."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facevoice.ltc.findings import Learned
from facevoice.ltc.sequences import Batch
from facevoice.ltc.settings import LtcSettings, ModelName
from facevoice.ltc.task import Labelling, log_probabilities, train_network
from facevoice.training.history import Fit

FREQUENCIES = (0.5, 1.5, 4.0, 9.0)
GAPS = (0.02, 0.35)
SAMPLES, NOISE = 40, 0.05
TRAIN, VAL, TEST = 1200, 400, 400
RUNS = 5
STEPS_ONLY = "ltc_steps_only"


class Sinusoids:
    """Each input is a sample's value and, if `gaps_as_input`, the time since the sample before."""

    def __init__(self, count: int, rng: np.random.Generator, gaps_as_input: bool = True) -> None:
        self.labels = rng.integers(len(FREQUENCIES), size=count)
        self.lengths = np.full(count, SAMPLES)
        gaps = rng.uniform(*GAPS, (count, SAMPLES))
        cycles = np.take(FREQUENCIES, self.labels)[:, None] * gaps.cumsum(axis=1)
        values = np.sin(2 * np.pi * (cycles + rng.random((count, 1))))
        values += rng.normal(0, NOISE, values.shape)
        self._x = np.stack([values, gaps] if gaps_as_input else [values], axis=2, dtype=np.float32)
        # The gate sets a rate of at most 1, so a unit keeps up only if a step lasts about that.
        self._delta_t = (gaps / np.mean(GAPS)).astype(np.float32)

    def take(self, indices: np.ndarray) -> Batch:
        return Batch(self._x[indices], self._delta_t[indices], self.lengths[indices])


@dataclass(frozen=True)
class Trial:
    learned: Learned
    fit: Fit
    truth: np.ndarray
    predicted: np.ndarray

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))


def _trial(
    model: ModelName, data: Sinusoids, settings: LtcSettings, seed: int, scratch: Path
) -> Trial:
    train, val, test = np.split(np.arange(len(data.labels)), [TRAIN, TRAIN + VAL])
    task = Labelling(data, data.labels, train, val, settings)
    network, fit = train_network(model, task, len(FREQUENCIES), seed=seed, scratch=scratch)
    predicted = log_probabilities(network, data, test).argmax(axis=1)
    return Trial(network.learned(), fit, data.labels[test], predicted)


def compare(settings: LtcSettings, seed: int, scratch: Path) -> dict[str, list[Trial]]:
    """Each model on the same data, over `RUNS` seeds that each draw new data and new weights.

    An LTC that gets the intervals only as its solver's steps, as published, runs beside them.
    """
    arms: dict[str, ModelName] = {model: model for model in settings.models}
    if "ltc" in arms:
        arms[STEPS_ONLY] = "ltc"
    trials: dict[str, list[Trial]] = {name: [] for name in arms}
    for run in range(seed * RUNS, (seed + 1) * RUNS):
        for name, model in arms.items():
            data = Sinusoids(TRAIN + VAL + TEST, np.random.default_rng(run), name != STEPS_ONLY)
            trials[name].append(_trial(model, data, settings, run, scratch / f"{name}-{run}"))
    return trials
