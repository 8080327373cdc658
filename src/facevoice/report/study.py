"""Comparing a study's variants."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from facevoice.plotting import BLUE, GREY, subplots
from facevoice.report.section import Section

_SHOWN = ["branch", "figure", "settings", "seeds", "value", "low", "high"]


def estimate_rows(
    settings: str, seed: int, branch: str, result: Mapping[str, Any], seconds: float | None
) -> list[dict[str, Any]]:
    common = {"settings": settings, "seed": seed, "branch": branch, "seconds": seconds}
    estimates = [] if "skipped" in result else result["report"]["estimates"]
    return [{**common, "figure": estimate["name"], **estimate} for estimate in estimates]


def _over_seeds(runs: pd.DataFrame) -> pd.Series:
    """One run keeps its own interval. Several get Student's interval for their mean."""
    count, mean = len(runs), runs["value"].mean()
    low, high = runs["low"].iloc[0], runs["high"].iloc[0]
    if count > 1:
        margin = stdtrit(count - 1, 0.975) * runs["value"].sem()
        low, high = mean - margin, min(mean + margin, 1 if runs["value"].max() <= 1 else np.inf)
    seconds = runs["seconds"].mean()
    return pd.Series({"seeds": count, "value": mean, "low": low, "high": high, "seconds": seconds})


def _add_comparison(section: Section, name: str, runs: pd.DataFrame) -> None:
    measures, several_seeds = list(runs["figure"].unique()), runs["seed"].nunique() > 1
    labels = runs["settings"] + (", seed " + runs["seed"].astype(str) if several_seeds else "")
    runs = runs.assign(variant=labels.str.removeprefix("as configured, "))
    places = {label: place for place, label in enumerate(runs["variant"].unique())}
    height = min(len(measures) * (0.8 + 0.25 * len(places)), 60)
    figure, panels = subplots(len(measures), size=(6.4, height), squeeze=False)
    for axes, measure in zip(panels.flat, measures, strict=True):
        rows = runs[runs["figure"] == measure]
        heights = rows["variant"].map(places)
        axes.hlines(heights, rows["low"], rows["high"], color=GREY)
        axes.plot(rows["value"], heights, "o", color=BLUE)
        axes.set_yticks(list(places.values()), list(places), fontsize=9)
        axes.set(xlabel=measure, ylim=(len(places) - 0.5, -0.5))
    caption = f"{runs['branch'].iloc[0]}: each run, with its 95% interval where it has one."
    section.add_figure(name, figure, runs[["figure", "settings", "seed", *_SHOWN[4:]]], caption)


def _add_cost(section: Section, name: str, means: pd.DataFrame) -> None:
    rows = means[means["figure"] == means["figure"].iloc[0]]
    figure, axes = subplots(size=(6.4, 3.4 + 0.2 * len(rows)))
    for row, marker in zip(rows.itertuples(), np.resize(list("osD^v<>"), len(rows)), strict=True):
        (point,) = axes.plot(row.seconds, row.value, marker, label=row.settings)
        axes.vlines(row.seconds, row.low, row.high, color=point.get_color())
    axes.set(xlabel="Training time (s)", ylabel=rows["figure"].iloc[0])
    figure.legend(loc="outside lower center", fontsize=9)
    caption = f"{rows['branch'].iloc[0]}: result against training time on the machine that ran it."
    section.add_figure(name, figure, rows[[*_SHOWN, "seconds"]], caption)


def describe_study(section: Section, rows: list[dict[str, Any]], variants: int) -> None:
    section.findings.append(
        f"This study ran {variants} variants on the same data. Each has a full report of its own, "
        "in its folder under variants."
    )
    section.methods = (
        "Every variant used the same inputs, cleaning and features; its own report has its "
        "methods. Where seeds vary, the table gives their mean with Student's 95% interval."
    )
    if not rows:
        section.notes.append("Every branch was skipped, so there is nothing to compare.")
        return
    runs = pd.DataFrame(rows).astype(dict.fromkeys(["value", "low", "high", "seconds"], float))
    groups = runs.groupby(["branch", "figure", "settings"], sort=False)
    means = groups.apply(_over_seeds).reset_index().astype({"seeds": int})
    section.summary["comparison"] = means[_SHOWN].to_dict("records")
    section.add_table(
        "comparison",
        means[_SHOWN],
        "Each figure with its 95% interval: a single run's own, or that of the mean over seeds.",
    )
    for branch, own in runs.groupby("branch", sort=False):
        name, own_means = str(branch).replace("/", "_"), means[means["branch"] == branch]
        _add_comparison(section, name, own)
        if own["settings"].nunique() > 1 and own["seconds"].notna().all():
            _add_cost(section, f"{name}_against_time", own_means)
    section.caveats += [
        "An interval over seeds shows how much training and splitting vary on this corpus, not "
        "how much another sample of people would.",
        "The best of several variants looks better than it is, since all were scored on the same "
        "test data. Report them all, or confirm the choice on new data.",
    ]
