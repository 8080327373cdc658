"""What the action-unit branch reports, in words and tables."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from facevoice.au.description import Description, TablesRead
from facevoice.au.frames import DROP_REASONS
from facevoice.au.settings import AuSettings
from facevoice.au.tutorial import TutorialFit
from facevoice.au.validation import Validated
from facevoice.io.spreadsheet import write_csv
from facevoice.report import au_figures
from facevoice.report.au_methods import groups_in_words, methods
from facevoice.report.section import Section
from facevoice.report.wording import percent, score

_FEW_PEOPLE = 10
_MOST_LISTED = 20
_NEARLY_ALL = 0.95
_SUPPORT = (
    "An AU is supported if the whole 95% interval of its main move lies in the direction that FACS "
    "describes. The others are drawn with dashed lines: don't rely on them."
)
_DROPPED = {
    "failed_detections": "failed detections",
    "without_aus": "with no AU coded",
    "low_confidence": "of low confidence",
    "turned_away": "with the head turned away",
    "cut_off": "cut off",
    "repeated": "that another table also holds",
}


def describe(
    section: Section,
    data: TablesRead,
    description: Description,
    settings: AuSettings,
    result: Validated,
    tutorial: TutorialFit | None,
) -> None:
    """`result` is the grouped procedure's. If the tutorial's was followed, that one is saved."""
    saved = (tutorial or result).model
    section.notes.append(_SUPPORT)
    _summarise(section, data, result)
    _state_findings(section, data, result)
    _state_limits(section, data, result)
    if tutorial:
        _compare_with_tutorial(section, result, tutorial)
    if saved.warning:
        section.warnings.append(f"Don't rely on the action-unit drawings. {saved.warning}")
    _add_scores(section, result)
    _account_for_rows(section, data)
    _name_lacking_aus(section, data, settings, description)
    if not saved.suits_pyfeat:
        section.notes.append(
            "py-feat can't express interaction terms or scaling within rows, so this model is "
            "saved for facevoice only."
        )
    has_gaps = description.coded.min() < data.rows
    section.methods = methods(data, settings, result, tutorial, has_gaps)
    au_figures.add_directions(section, result)
    au_figures.add_galleries(section, saved)
    au_figures.add_components(section, result)
    au_figures.add_occurrence(section, data.names, description, settings.threshold, tutorial)
    au_figures.add_correlations(section, data, description)


def _summarise(section: Section, data: TablesRead, result: Validated) -> None:
    groups = result.groups
    section.summary.update(
        r2_test=result.test.r2,
        r2_full=result.full.r2,
        rows=data.rows,
        r2_test_interval=list(result.evidence.r2_interval),
        r2_mean_face=result.mean_face.r2,
        r2_least_squares=result.least_squares.r2,
        error_test=result.test.error,
        components=result.components,
        groups=groups.people + groups.recordings,
        group_kinds={
            "named": groups.named,
            "by_shape": groups.by_shape,
            "recordings": groups.recordings,
            "blocks": groups.blocks,
        },
        aus=data.names,
        supported_aus=_aus_that_are("supported", result),
    )
    section.details.update(
        r2_by_region=result.test.r2_by_region,
        penalty=result.penalty,
        fold_penalties=result.fold_penalties,
    )
    interval = result.evidence.r2_interval if result.has_intervals else None
    section.add_estimate("AU test R²", result.test.r2, interval)


def _aus_that_are(verdict: str, result: Validated) -> list[str]:
    verdicts = zip(result.model.names, result.evidence.verdicts, strict=True)
    return [au for au, own in verdicts if own == verdict]


def _state_findings(section: Section, data: TablesRead, result: Validated) -> None:
    r2, (low, high) = result.test.r2, result.evidence.r2_interval
    if not result.evidence.warning:
        verdict = f"explain {percent(r2)} of how the face's landmarks move in held-out data"
    elif r2 > 0:
        verdict = "do not predict held-out landmarks clearly better than the mean face does"
    else:
        verdict = "predict held-out landmarks no better than the mean face does"
    interval = "too few groups for an interval"
    if result.has_intervals:
        interval = f"95% interval {score(low)} to {score(high)}"
    finding = (
        f"Action units (AUs) {verdict}. The test R² is {score(r2)} ({interval}), against "
        f"{score(result.mean_face.r2)} for the mean face, "
        f"over {data.rows:,} rows from {groups_in_words(result.groups)}. Of {len(data.names)} AUs, "
        f"{len(_aus_that_are('supported', result))} clearly move the face the expected way."
    )
    if wrong := _aus_that_are("wrong way", result):
        finding += f" Moving it the wrong way: {', '.join(wrong)}."
    shown = "were not shown to predict" if result.evidence.warning else "predict"
    section.headline = f"Action units {shown} how the landmarks move."
    section.findings.append(finding)


def _state_limits(section: Section, data: TablesRead, result: Validated) -> None:
    groups = result.groups
    if data.named_by_path:
        section.notes.append(
            "Tables with no subject column were taken to show the person whom their folder or "
            "file name gives. If those are not people, add a subject column."
        )
    if groups.by_shape:
        section.caveats.append(
            "Where nothing named the people, the AU model's validation kept recordings of nearly "
            "the same face shape together. That can miss a person who was filmed twice, which "
            "flatters the test R². Give each person a subfolder."
        )
    if groups.recordings:
        section.caveats.append(
            "All the AU tables seem to show one person, so the test R² and the intervals hold for "
            "new recordings of that person, and not for other people."
        )
    if groups.blocks:
        section.caveats.append(
            "Some rows can't be told apart by person or recording, so one person may be on both "
            "sides of a split, which flatters the AU model's test R². Add a subject column."
        )
    elif 0 < groups.people < _FEW_PEOPLE:
        section.caveats.append(
            f"With only {groups_in_words(groups)}, the AU model describes those faces, and its "
            "test R² and intervals are rough."
        )
    section.caveats.append(
        "The AU model is linear and two-dimensional, and a detector's AUs are estimates, not FACS "
        "coding by people."
    )


def _compare_with_tutorial(section: Section, result: Validated, tutorial: TutorialFit) -> None:
    gap = tutorial.r2_test - result.test.r2
    section.summary.update(
        rows_drawn=len(tutorial.aus),
        r2_gap=abs(gap),
        r2_test_pooled=tutorial.r2_pooled,
        r2_test=tutorial.r2_test,
        r2_full=tutorial.r2_full,
        components=tutorial.components,
        r2_test_regrouped=tutorial.r2_regrouped,
        r2_test_grouped=result.test.r2,
        r2_test_grouped_interval=section.summary.pop("r2_test_interval"),
    )
    section.add_estimate("AU test R², tutorial's procedure", tutorial.r2_test)
    section.findings.append(
        f"py-feat's tutorial procedure gives a test R² of {score(tutorial.r2_test)} on its "
        f"{len(tutorial.aus):,} drawn rows, {abs(gap):.2f} {'above' if gap > 0 else 'below'} the "
        f"grouped figure. Its own target and measure give {score(tutorial.r2_regrouped)} once "
        f"the rows are split by group, or {score(tutorial.r2_pooled)} pooled over coordinates."
    )
    section.notes.append(
        "The saved model, the galleries and the balancing shown are the tutorial's. Its R² also "
        "counts differences between people, and weighs every coordinate alike. The tables, the "
        "AUs' intervals and the curve over components are the grouped procedure's."
    )


def _add_scores(section: Section, result: Validated) -> None:
    scores = {
        "PLS, held-out rows": result.test,
        "PLS, all rows": result.full,
        "least squares, held-out rows": result.least_squares,
        "mean face, held-out rows": result.mean_face,
    }
    table = pd.DataFrame(
        {"model": name, "R²": fit.r2, "error": fit.error}
        | {f"R² {region}": r2 for region, r2 in fit.r2_by_region.items()}
        for name, fit in scores.items()
    )
    caption = (
        "R², overall and by region, and a landmark's mean error as a share of the distance between "
        "the eyes. PLS (partial least squares) is this model; the last two rows are for comparison."
    )
    section.add_table("scores", table, caption)


def _account_for_rows(section: Section, data: TablesRead) -> None:
    table = data.datasets.assign(aus_coded=data.codings.sum(axis=1))
    table.insert(0, "data_set", np.arange(1, len(table) + 1))
    write_csv(table, section.folder / "datasets.csv")
    dropped = table[[*DROP_REASONS, "repeated"]].sum()
    is_copy = (table["rows"] == 0) & (table["repeated"] > 0)
    count = int((~is_copy).sum())
    section.details.update(
        dropped=dropped.to_dict(),
        datasets=count,
        copies=int(is_copy.sum()),
        ignored_files=data.ignored_files,
    )
    note = f"Data sets read: {count}, with {data.rows:,} usable rows."
    if reasons := [f"{rows:,} {_DROPPED[str(why)]}" for why, rows in dropped.items() if rows]:
        note += f" Dropped rows: {', '.join(reasons)}."
    if is_copy.any():
        note += f" Copies or links left out: {is_copy.sum()}."
    if data.ignored_files:
        note += f" Other files ignored: {data.ignored_files}."
    section.notes.append(note)
    if len(table) <= _MOST_LISTED:
        shown = table[["data_set", "rows", *dropped.index[dropped > 0], "aus_coded"]]
        shown = shown.rename(columns=lambda name: name.replace("_", " ").replace("aus", "AUs"))
        section.add_table(
            "rows", shown, "Rows kept and dropped; the private datasets.csv names them."
        )


def _name_lacking_aus(
    section: Section, data: TablesRead, settings: AuSettings, description: Description
) -> None:
    left_out = [au for au in settings.aus if au not in data.names]
    coverage = dict(zip(data.names, description.coded[:-1] / data.rows, strict=True))
    section.details.update(left_out=left_out, coverage=coverage)

    def note(opening: str, aus: Iterable[str]) -> None:
        if listed := ", ".join(aus):
            section.notes.append(f"{opening}: {listed}.")

    note("Left out, since no table codes them", left_out)
    note(
        "Coded in only part of the rows, and taken as unknown in the rest",
        (f"{au} ({share:.0%})" for au, share in coverage.items() if share < _NEARLY_ALL),
    )
