"""What the spaces and their clusters follow, on the page."""

import pandas as pd

from facevoice.corpus.person_table import BANDWIDTH, FORMAT, NOISE, POSE, SIZE
from facevoice.plotting import BLUE, GREEN, ORANGE, WIDTH, subplots
from facevoice.report.section import Section
from facevoice.report.wording import listed, percent

_CONDITIONS = {"face": [POSE, SIZE, FORMAT], "voice": [FORMAT, BANDWIDTH, NOISE]}
_COLOURS = {"named measure": BLUE, "column of the sheet": GREEN, "recording": ORANGE}
_SHOWN, _NAMED = 8, 3
_NOTABLE = 0.1
_LONGEST_LABEL = 28


def _add_figure(section: Section, differences: dict[str, pd.DataFrame]) -> None:
    size = (WIDTH, 0.8 + 2 * len(differences))
    figure, axes = subplots(len(differences), size=size, squeeze=False, sharex=True)
    bars = {}
    for panel, (modality, rows) in zip(axes.flat, differences.items(), strict=True):
        shown = rows.head(_SHOWN).reset_index()
        for kind, own in shown.groupby("kind"):
            bars[kind] = panel.barh(own.index, own["strength"], color=_COLOURS[kind])
        panel.set_yticks(shown.index, shown["factor"].str[:_LONGEST_LABEL], size=9)
        panel.set(title=f"{modality.capitalize()} clusters", xlim=(0, 1), ylim=(_SHOWN - 0.5, -0.5))
    axes[-1, 0].set_xlabel("share that lies between the clusters")
    figure.legend(bars.values(), bars.keys(), loc="outside lower center", ncols=3, fontsize=9)
    numbers = pd.concat(differences, names=["modality"]).reset_index(level=0)
    section.add_figure("differences", figure, numbers, "What differs most between the clusters.")


def _finding(modality: str, differences: pd.DataFrame, shares: pd.Series) -> str:
    leading = differences[differences["strength"] >= _NOTABLE].head(_NAMED)
    named = [f"{row.factor} ({percent(row.strength)})" for row in leading.itertuples()]
    text = f"The {modality} clusters differ little in anything that was measured."
    if named:
        text = f"The {modality} clusters differ most in {listed(named)}."
    if len(shares):
        parts = [f"{name} {percent(share)}" for name, share in shares.items()]
        text += f" Of the variance among {modality}s, the recording explains: {listed(parts)}."
    return text


def _headline(differences: dict[str, pd.DataFrame]) -> str:
    def follows_recording(rows: pd.DataFrame) -> bool:
        leading = rows[rows["strength"] >= _NOTABLE].head(_NAMED)
        return "recording" in set(leading["kind"])

    if following := [modality for modality, rows in differences.items() if follows_recording(rows)]:
        return (
            f"The way of recording is among what sets the {listed(following)} clusters apart most."
        )
    return "The way of recording is not among what sets the clusters apart most."


def _methods(shares: dict[str, pd.Series]) -> str:
    text = (
        "Differences between clusters are adjusted η², or its multivariate form (Pillai's trace "
        "over its maximum) for a factor of several columns."
    )
    conditions = list(dict.fromkeys(name for own in shares.values() for name in own.index))
    if conditions:
        text += (
            f" The share of a space that a condition of recording ({listed(conditions)}) explains "
            "is the adjusted R² of a regression of all its coordinates on that condition alone."
        )
    if POSE in conditions:
        text += " Head pose was yaw, pitch, their squares and their product."
    return text


def describe_explanation(
    section: Section, differences: dict[str, pd.DataFrame], shares: dict[str, pd.Series]
) -> None:
    """Both are by modality: how its clusters differ, and what each condition explains of it."""
    for modality, explained in shares.items():
        conditions = _CONDITIONS[modality]
        leading = differences[modality].head(_NAMED)
        section.summary[modality] = {
            "explained": explained.to_dict(),
            "differ_most_in": leading["factor"].tolist(),
            "differ_by": leading["strength"].tolist(),
        }
        section.findings.append(
            _finding(modality, differences[modality], explained.filter(conditions))
        )
    section.headline = _headline(differences)
    section.methods = _methods(shares)
    by_space = pd.DataFrame({f"{modality}s": own for modality, own in shares.items()})
    if len(by_space):
        section.add_table(
            "conditions",
            by_space.rename_axis("condition").reset_index(),
            "The share of each space's variance that each condition of recording explains alone.",
        )
    _add_figure(section, differences)
