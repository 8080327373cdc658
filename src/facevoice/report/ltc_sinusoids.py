"""What the worked example on uneven sampling says on the page."""

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter
from scipy.stats import ttest_1samp

from facevoice.demo import sinusoids
from facevoice.demo.sinusoids import FREQUENCIES, RUNS, STEPS_ONLY, TEST, Trial
from facevoice.ltc.scores import confusion
from facevoice.ltc.settings import LtcSettings
from facevoice.plotting import GREY, WIDTH, subplots
from facevoice.report.ltc import describe_training, percent_range
from facevoice.report.ltc_figures import (
    Drawn,
    confusion_figure,
    learning_figure,
    time_constant_figure,
)
from facevoice.report.section import Section
from facevoice.report.wording import percent

_NAMES = {"ltc": "LTC", "gru": "GRU", STEPS_ONLY: "LTC with intervals as steps only"}


def _interval(values: np.ndarray, lowest: float = 0) -> list[float]:
    return np.clip(ttest_1samp(values, 0).confidence_interval(), lowest, 1).tolist()


def _accuracy_figure(accuracies: dict[str, np.ndarray], chance: float) -> Drawn:
    figure, axes = subplots(size=(WIDTH, 2.6))
    for row, values in enumerate(accuracies.values()):
        axes.plot(values, row + np.linspace(-0.15, 0.15, RUNS), "o", ms=4)
        axes.vlines(values.mean(), row - 0.3, row + 0.3, color="black")
    axes.axvline(chance, color=GREY, ls="--")
    axes.text(chance, -0.4, " chance", color=GREY, va="top")
    names = [_NAMES[name].replace(" as", "\nas") for name in accuracies]
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="test accuracy", xlim=(0, 1.02), ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure, pd.DataFrame({"run": range(1, RUNS + 1), **accuracies})


def _comparison(section: Section, differences: np.ndarray) -> str:
    low, high = 100 * np.array(_interval(differences, lowest=-1))
    mean, wins = 100 * differences.mean(), int(np.sum(differences > 0))
    section.summary["ltc_less_gru"] = {"points": mean, "interval": [low, high], "wins": wins}
    if low > 0:
        verdict = "the LTC is ahead"
    elif high < 0:
        verdict = "the GRU is ahead"
    else:
        verdict = "neither is clearly ahead"
    return (
        f"The LTC's accuracy less the GRU's is {mean:+.1f} points (95% "
        f"interval {low:+.1f} to {high:+.1f}), and the LTC won {wins} "
        f"of {RUNS} seeds: {verdict}."
    )


def _add_figures(section: Section, trials: dict[str, list[Trial]], settings: LtcSettings) -> None:
    first = settings.models[0]
    truth = np.concatenate([trial.truth for trial in trials[first]])
    predicted = np.concatenate([trial.predicted for trial in trials[first]])
    counts = confusion(truth, predicted, len(FREQUENCIES))
    section.add_figure(
        "confusion",
        *confusion_figure(counts, [f"{value:g}" for value in FREQUENCIES], "frequency"),
        f"Test sequences of all seeds, by their true frequency and the {_NAMES[first]}'s answer.",
    )
    section.add_figure(
        "learning_curves",
        *learning_figure({model: [t.fit for t in trials[model]] for model in settings.models}),
        "Learning curves, with a line for each seed and a dot at the epoch kept.",
    )
    if "ltc" in trials:
        taus = [trial.learned.time_constants for trial in trials["ltc"]]
        section.add_figure(
            "time_constants",
            *time_constant_figure(taus, settings.tau_init, "mean intervals"),
            "The LTC's learned time constants, over all seeds.",
        )


def describe(section: Section, trials: dict[str, list[Trial]], settings: LtcSettings) -> None:
    first = settings.models[0]
    chance = float(np.mean([np.bincount(trial.truth).max() / TEST for trial in trials[first]]))
    accuracies = {name: np.array([t.accuracy for t in runs]) for name, runs in trials.items()}
    models = {}
    for name, values in accuracies.items():
        mean, interval = values.mean(), _interval(values)
        size = trials[name][0].learned.parameters
        models[name] = {"accuracy": mean, "accuracy_interval": interval, "parameters": size}
        section.add_estimate(f"{_NAMES[name]} accuracy", mean, interval)
        section.findings.append(
            f"The {_NAMES[name]} ({size:,} parameters) gave the right frequency for "
            f"{percent(mean, 1)} of {RUNS * TEST:,} synthetic, unevenly sampled sinusoids (95% "
            f"interval over {RUNS} seeds {percent_range(interval)}). Chance is {chance:.1%}."
        )
    if len(settings.models) == 2:
        section.findings.insert(2, _comparison(section, accuracies["ltc"] - accuracies["gru"]))
    section.summary |= {**models[first], "chance": chance, "n_test": RUNS * TEST, "models": models}
    section.summary["seeds"] = RUNS
    section.caveats.append("This is one small synthetic task, which says nothing about speech.")
    section.methods = (
        f"Each sequence held {sinusoids.SAMPLES} samples of a sinusoid of frequency "
        f"{', '.join(f'{value:g}' for value in FREQUENCIES)} and random phase, at intervals drawn "
        f"evenly from {sinusoids.GAPS[0]} to {sinusoids.GAPS[1]}, with Gaussian noise of standard "
        f"deviation {sinusoids.NOISE}. Each of {RUNS} seeds drew {sinusoids.TRAIN:,} sequences to "
        f"train, {sinusoids.VAL} to validate and {TEST} to test. The inputs were the standardised "
        "value and interval, and the interval over its mean was also the LTC's solver step. "
        f"{describe_training(settings)} Intervals are Student's t over the seeds."
    )
    section.add_figure(
        "accuracy",
        *_accuracy_figure(accuracies, chance),
        "Test accuracy, with a dot for each seed and a line at their mean.",
    )
    _add_figures(section, trials, settings)
