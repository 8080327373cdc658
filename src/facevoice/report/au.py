"""What the action-unit branch reports, in words and tables."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from facevoice.au.datasets import AuData
from facevoice.au.settings import AuSettings
from facevoice.au.tutorial import TutorialFit
from facevoice.au.validation import Validated
from facevoice.io.spreadsheet import write_csv
from facevoice.report import au_figures
from facevoice.report.section import Section

_FEW_GROUPS = 10
_MOST_LISTED = 20
_REGISTRATIONS = {
    "similarity": "Faces were aligned by a similarity fit on the nose bridge and the eye corners",
    "affine": "Faces were aligned by an affine fit on all 68 points",
    "none": "Faces were not aligned",
}


def describe(
    section: Section,
    data: AuData,
    settings: AuSettings,
    result: Validated,
    tutorial: TutorialFit | None,
) -> None:
    """`result` is the grouped procedure's. If the tutorial's was followed, that one is saved."""
    saved = tutorial or result
    occurs = data.aus > settings.threshold
    _summarise(section, data, result)
    if tutorial:
        _compare_with_tutorial(section, result, tutorial)
    _add_scores(section, result)
    _account_for_rows(section, data)
    _name_weak_aus(section, data, settings, occurs)
    if not saved.model.suits_pyfeat:
        section.notes.append(
            "py-feat can't express interaction terms or scaling within rows, so this model is "
            "saved for facevoice only."
        )
    section.methods = _methods(settings)
    au_figures.add_galleries(section, saved.model)
    au_figures.add_components(section, result)
    au_figures.add_occurrence(section, data, occurs, saved.drawn)
    au_figures.add_correlations(section, data)


def _figure(value: float) -> str:
    return f"{round(value, 2) + 0:.2f}"


def _summarise(section: Section, data: AuData, result: Validated) -> None:
    groups = len(np.unique(data.group[data.group >= 0]))
    units = [f"{groups} subjects or videos"] * (groups > 1)
    units += ["contiguous blocks of rows"] * bool(groups <= 1 or data.group.min() < 0)
    low, high = result.test_interval
    section.summary.update(
        r2_test=result.test.r2,
        r2_full=result.full.r2,
        rows=len(data.aus),
        r2_test_interval=[low, high],
        r2_mean_face=result.mean_face.r2,
        r2_least_squares=result.least_squares.r2,
        error_test=result.test.error,
        components=result.components,
        groups=groups,
        aus=data.names,
    )
    section.details.update(
        r2_by_region=result.test.r2_by_region, fold_components=result.fold_components
    )
    section.add_estimate("AU test R²", result.test.r2, (low, high))
    if low > max(result.mean_face.r2, 0):
        verdict = f"explain {result.test.r2:.0%} of the variation in held-out faces' landmarks"
    elif result.test.r2 > max(result.mean_face.r2, 0):
        verdict = "do not predict held-out faces' landmarks clearly better than the mean face does"
    else:
        verdict = "predict held-out faces' landmarks no better than the mean face does"
    section.findings.append(
        f"Action units {verdict}: test R² {_figure(result.test.r2)} (95% interval {_figure(low)} "
        f"to {_figure(high)}), against {_figure(result.mean_face.r2)} for the mean face, over "
        f"{len(data.aus):,} rows split by {' and '.join(units)}."
    )
    if groups <= 1 or data.group.min() < 0:
        section.caveats.append(
            "Some rows can't be told apart by subject or video, so one person may be on both sides "
            "of a split, which flatters the AU model's test R². Add a subject column."
        )
    elif groups < _FEW_GROUPS:
        section.caveats.append(
            f"With only {groups} subjects or videos, the AU model describes those faces, and its "
            "test R² and interval are rough."
        )
    section.caveats.append(
        "The AU model is linear and two-dimensional. Head turns that go with an AU are learned as "
        "part of it, and a detector's AUs are estimates, not FACS coding."
    )


def _compare_with_tutorial(section: Section, result: Validated, tutorial: TutorialFit) -> None:
    section.summary.update(
        r2_test=tutorial.r2_test,
        r2_full=tutorial.r2_full,
        components=tutorial.components,
        r2_test_regrouped=tutorial.r2_regrouped,
        r2_test_grouped=result.test.r2,
        r2_test_grouped_interval=section.summary.pop("r2_test_interval"),
    )
    section.add_estimate("AU test R², tutorial's procedure", tutorial.r2_test)
    gap = tutorial.r2_test - result.test.r2
    section.findings.append(
        f"py-feat's tutorial procedure gives a test R² of {_figure(tutorial.r2_test)} on its "
        f"{len(tutorial.drawn):,} drawn rows, {abs(gap):.2f} {'above' if gap > 0 else 'below'} the "
        f"grouped figure. Its own target and measure give {_figure(tutorial.r2_regrouped)} once "
        "the rows are split by group before they are drawn."
    )
    section.notes.append(
        "The saved model, the galleries and the balancing shown are the tutorial's. Its R² also "
        "counts differences between people, and weighs every coordinate alike. The tables and the "
        "curve over components are the grouped procedure's."
    )


def _add_scores(section: Section, result: Validated) -> None:
    scores = {
        "PLS, held-out rows": result.test,
        "PLS, all rows": result.full,
        "least squares, held-out rows": result.least_squares,
        "mean face, held-out rows": result.mean_face,
    }
    table = pd.DataFrame(
        {"model": name, "R²": score.r2, "error": score.error}
        | {f"R² {region}": r2 for region, r2 in score.r2_by_region.items()}
        for name, score in scores.items()
    )
    table.iloc[:, 1:] = table.iloc[:, 1:].round(4) + 0
    caption = "R², overall and by region, and the mean error of a landmark in eye distances."
    section.add_table("scores", table, caption)


def _account_for_rows(section: Section, data: AuData) -> None:
    table = data.datasets.copy()
    table.insert(0, "data_set", np.arange(1, len(table) + 1))
    coded = pd.DataFrame(~np.isnan(data.aus)).groupby(data.dataset).any().sum(axis=1)
    table["aus_coded"] = coded.reindex(table.index, fill_value=0)
    write_csv(table, section.folder / "datasets.csv")
    dropped = table[["failed_detections", "without_aus", "cut_off"]].sum()
    section.details.update(
        dropped=dropped.to_dict(), datasets=len(table), ignored_files=data.ignored_files
    )
    section.notes.append(
        f"Data sets read: {len(table)}, with {len(data.aus):,} usable rows. Dropped rows: "
        f"{dropped['failed_detections']:,} failed detections, {dropped['without_aus']:,} with no "
        f"AU coded, and {dropped['cut_off']} cut off. Other files ignored: {data.ignored_files}."
    )
    if len(table) <= _MOST_LISTED:
        shown = table.drop(columns="name").rename(columns=lambda name: name.replace("_", " "))
        section.add_table("rows", shown, "Rows kept and dropped; datasets.csv adds the names.")


def _name_weak_aus(
    section: Section, data: AuData, settings: AuSettings, occurs: np.ndarray
) -> None:
    left_out = [au for au in settings.aus if au not in data.names]
    counts = dict(zip(data.names, occurs.sum(axis=0).tolist(), strict=True))
    scarce = {au: count for au, count in counts.items() if count < (settings.rows_per_au or 1)}
    coverage = dict(zip(data.names, (~np.isnan(data.aus)).mean(axis=0), strict=True))
    partly = {au: share for au, share in coverage.items() if share < 0.95}
    section.details.update(left_out=left_out, scarce=scarce, coverage=coverage)

    def note(opening: str, aus: Iterable[str], closing: str = "") -> None:
        if listed := ", ".join(aus):
            section.notes.append(f"{opening}: {listed}.{closing}")

    note("Left out, since no table codes them", left_out)
    note(
        f"Above {settings.threshold:g} in fewer than {settings.rows_per_au or 1} rows",
        (f"{au} ({count})" for au, count in scarce.items()),
        " These keep the rows they have. With very few, an AU's picture is an extrapolation.",
    )
    note(
        "Coded in only part of the rows, and taken as unknown in the rest",
        (f"{au} ({share:.0%})" for au, share in partly.items()),
    )


def _methods(settings: AuSettings) -> str:
    text = _REGISTRATIONS[settings.registration]
    text += ", and each subject (or else data set) was centred. " if settings.centre else ". "
    terms = "AUs on a scale from 0 to 1"
    terms += ", standardised within each row" * settings.scale_rows
    terms += ", with their pairwise products" * settings.interactions
    text += f"Landmarks were regressed by partial least squares on {terms}. "
    text += (
        f"Validation used {settings.folds} folds, grouped by subject or video, or in contiguous "
        "blocks where neither was known. Inside each training fold, "
    )
    if settings.rows_per_au:
        text += (
            f"up to {settings.rows_per_au} rows were drawn for each AU above "
            f"{settings.threshold:g} and for the neutral face, and "
        )
    text += "uncoded AUs were replaced by their expectation given the coded ones. "
    if settings.components:
        text += f"The number of components was fixed at {settings.components}. "
    else:
        text += "The number of components was chosen by a further validation within that fold. "
    text += "R² is pooled over coordinates and held-out rows; its interval resamples whole groups."
    if settings.procedure == "tutorial":
        text += (
            " The saved model instead follows py-feat's tutorial (Jolly; Cheong et al., 2023): "
            "uncoded AUs as zero, an affine fit, no centring, and rows drawn before the split."
        )
    return text
