"""What the relations between faces and voices say on the page."""

from typing import Any

import numpy as np
import pandas as pd

from facevoice.corpus.feature_tables import MEASURES
from facevoice.io.spreadsheet import write_csv
from facevoice.relations.analysis import Relation, Relations
from facevoice.relations.canonical import COMPONENTS, FACE_RIDGE, FOLDS, VOICE_RIDGE
from facevoice.relations.settings import RelationsSettings
from facevoice.report.relations_figures import (
    END_OF_AXIS,
    axis_faces_figure,
    heat_map_figure,
    scores_figure,
)
from facevoice.report.section import Section
from facevoice.report.wording import count, count_people, listed, p_in_words, score
from facevoice.voice.measure_names import VOICE_MEASURES

_SHOWN_PAIRS = 10
_UNRELIABLE = 0.5
_FEW_PEOPLE = 50
_STRENGTHS = {"strongly": 0.5, "moderately": 0.3, "weakly": 0.0}
"""The least r for each word, by the usual convention."""


def _summary(relation: Relation, alpha: float) -> dict[str, Any]:
    return {
        "n": relation.overall.n,
        "r": relation.overall.r,
        "r_interval": relation.interval,
        "p_value": relation.overall.p_value,
        "significant": _is_linked(relation, alpha),
        "pairs_tested": int(relation.pairs["q"].notna().sum()),
        "pairs_found": int((relation.pairs["q"] <= alpha).sum()),
        "strongest_pair": _strongest_pair(relation, alpha),
    }


def _strongest_pair(relation: Relation, alpha: float) -> dict[str, Any] | None:
    found = relation.pairs.loc[relation.pairs["q"] <= alpha, "r"]
    if found.empty:
        return None
    face, voice = found.abs().idxmax()
    return {"face": face, "voice": voice, "r": found[face, voice]}


def _is_linked(relation: Relation, alpha: float) -> bool:
    return relation.overall.p_value <= alpha and relation.overall.r > 0


def _figures_in_words(relation: Relation, settings: RelationsSettings) -> str:
    overall, (low, high) = relation.overall, relation.interval
    return (
        f"r = {score(overall.r)} (95% interval {score(low)} to {score(high)}; "
        f"{p_in_words(overall.p_value, settings.permutations)})"
    )


def _pairs_in_words(relation: Relation, alpha: float) -> str:
    figures = _summary(relation, alpha)
    tested, found, pair = (
        figures[key] for key in ("pairs_tested", "pairs_found", "strongest_pair")
    )
    if not tested:
        return "No pair of named measures could be tested."
    if not found:
        return f"None of the {tested} pairs of named measures stands out from chance."
    return (
        f"Of {tested} pairs of named measures, {found} {'stands' if found == 1 else 'stand'} out "
        f"from chance. The strongest is {MEASURES[pair['face']]} with {MEASURES[pair['voice']]}, "
        f"at r = {score(pair['r'])}."
    )


def _headline(found: Relations, alpha: float) -> str:
    held = listed(found.covariates)
    is_linked_within = found.adjusted and _is_linked(found.adjusted, alpha)
    if not _is_linked(found.plain, alpha):
        if is_linked_within:
            return f"Faces and voices were shown to be related only with {held} held fixed."
        return "Faces and voices were not shown to be related here."
    strength = next(word for word, least in _STRENGTHS.items() if found.plain.overall.r >= least)
    related = f"Faces and voices are {strength} related here"
    if is_linked_within:
        return f"{related}, and a link remains with {held} held fixed."
    if found.adjusted and _summary(found.adjusted, alpha)["pairs_found"]:
        return f"{related}. With {held} held fixed, only single pairs of measures still are."
    if found.adjusted:
        return f"{related}, but no overall link is shown with {held} held fixed."
    return f"{related}."


def _findings(found: Relations, settings: RelationsSettings) -> list[str]:
    plain, alpha = found.plain, settings.alpha
    findings = [
        f"Among {count_people(plain.overall.n)}, faces and voices correlate at "
        f"{_figures_in_words(plain, settings)}, on people whom the fit had not seen.",
        _pairs_in_words(plain, alpha),
    ]
    if not _is_linked(plain, alpha):
        findings[0] += " Chance could give that."
    elif not found.adjusted:
        findings[0] += " Sex or age alone could cause that: neither was held fixed."
    held = listed(found.covariates)
    if adjusted := found.adjusted:
        verdict = "a link is found" if _is_linked(adjusted, alpha) else "no overall link is shown"
        findings.append(
            f"With {held} held fixed, among {count_people(adjusted.overall.n)}, {verdict}: "
            f"{_figures_in_words(adjusted, settings)}. {_pairs_in_words(adjusted, alpha)}"
        )
    elif found.covariates:
        findings.append(f"The test with {held} held fixed can't be run, for the reason below.")
    return findings


def _notes(found: Relations) -> list[str]:
    notes = [found.why_not_adjusted] if found.why_not_adjusted else []
    if found.sample.conditions:
        notes.append(
            f"Every test here holds {listed(list(found.sample.conditions))} fixed, since the way "
            "that people were recorded can shape face and voice alike."
        )
    reliability = found.reliability["reliability"]
    if reliability.isna().all():
        notes.append("There is too little repeated material to tell how reliable the measures are.")
    elif weak := [MEASURES[name] for name in reliability.index[reliability < _UNRELIABLE]]:
        notes.append(
            f"Under half of the variance is the person's own in: {listed(weak)}. An unreliable "
            "measure can hardly correlate with anything, so finding nothing there says little."
        )
    if found.adjusted and (unknown := int((~found.adjusted.people).sum())):
        notes.append(f"Covariates are missing for {count_people(unknown)}, who are left out there.")
    return notes


def _caveats(found: Relations, alpha: float) -> list[str]:
    caveats = []
    if found.plain.overall.n < _FEW_PEOPLE:
        caveats.append(
            f"With {found.plain.overall.n} people, only a strong link between faces and voices "
            "could be found, and finding none does not show that there is none."
        )
    if _is_linked(found.plain, alpha) or (found.plain.pairs["q"] <= alpha).any():
        caveats.append(
            "A relation describes this corpus, and does not say why. Sex or age alone can cause "
            "it, unless held fixed with relations.covariates. It predicts nothing about any one "
            "person."
        )
    return caveats


def _methods(found: Relations, settings: RelationsSettings) -> str:
    tested = int(found.plain.pairs["q"].notna().sum())
    text = (
        f"The {count_people(found.plain.overall.n)} with both a face and a voice were each the "
        f"mean of their recordings. Up to {COMPONENTS} principal components of the pose-free faces "
        "were related to those of the voices (the means and standard deviations of MFCCs 1 to 12, "
        f"and the vocal measures, between {found.band.low_hz:,.0f} and {found.band.high_hz:,.0f} "
        f"Hz, standardised) by canonical correlation, with ridges [@vinod1976] of {FACE_RIDGE:g}/n "
        f"and {VOICE_RIDGE:g}/n of the two spaces' variance. The correlation was measured on "
        f"held-out people in {FOLDS} folds, and tested at {settings.alpha:g} against "
        f"{settings.permutations:,} permutations that each repeated the fitting, with the add-one "
        "p-value [@phipson2010]. Its interval is from resampling people's held-out scores. The "
        f"{count(tested, 'pair')} of named measures were compared by Pearson's correlation, with "
        "the larger of the usual and the sandwich standard error, at a false discovery rate of "
        f"{settings.alpha:g} [@benjamini1995]."
    )
    if np.ptp(found.sample.amount):
        text += " Only people with a like amount of speech swapped voices."
    if found.sample.conditions:
        text += f" All tests were partial, on {listed(list(found.sample.conditions))}."
    if found.adjusted:
        text += (
            f" They were repeated on {count_people(found.adjusted.overall.n)} with "
            f"{listed(found.covariates)} regressed out too (a category by indicators, a number "
            "with its square)."
        )
    if found.sample.conditions or found.adjusted:
        text += " Residuals were permuted [@freedman1983]."
    if found.reliability["reliability"].notna().any():
        text += " Reliability is the one-way intraclass correlation, raised to a person's mean."
    return text


def pairs_table(found: Relations) -> pd.DataFrame:
    """The rows of `pairs.csv`."""
    plain = found.plain.pairs
    adjusted = found.adjusted.pairs if found.adjusted else plain * np.nan
    raw = found.raw_pairs["r"].rename("r_raw")
    return pd.concat([plain, adjusted.add_suffix("_adjusted"), raw], axis=1).reset_index()


def _add_tables(section: Section, found: Relations) -> None:
    pairs = pairs_table(found)
    write_csv(pairs, section.folder / "pairs.csv")
    titles = {"face": "face", "voice": "voice", "r": "r", "r_low": "from", "r_high": "to", "q": "q"}
    if found.adjusted:
        titles |= {"r_adjusted": "adjusted r", "q_adjusted": "adjusted q"}
    strongest = pairs.dropna(subset="p").nsmallest(_SHOWN_PAIRS, "p")[list(titles)]
    section.add_table(
        "strongest_pairs",
        strongest.rename(columns=titles).replace(MEASURES),
        f"The {count(len(strongest), 'clearest pair')}, with 95% intervals. The CSV has them all.",
        whole="pairs.csv",
    )
    reliability = found.reliability.rename(index=MEASURES).reset_index()
    section.add_table(
        "reliability",
        reliability.rename(columns=lambda name: name.replace("_", " ")),
        "The share of each measure's variance that is the person's own. It is judged between "
        "recordings where ten people have several, and else between the halves of one, which is "
        "more lenient.",
    )


def _oriented_scores(found: Relations) -> np.ndarray:
    """An axis has no direction of its own: a high score is made to go with a high pitch."""
    scores = found.plain.overall.scores
    pitch = found.sample.measures[next(iter(VOICE_MEASURES))]
    return scores if scores[:, 1] @ (pitch - pitch.mean()).fillna(0) >= 0 else -scores


def _add_figures(section: Section, found: Relations, alpha: float) -> None:
    panels = {"Before adjusting" if found.adjusted else "All people": found.plain.pairs}
    if found.adjusted:
        panels["With the covariates held fixed"] = found.adjusted.pairs
    section.add_figure(
        "heat_map",
        *heat_map_figure(panels, alpha),
        "Each facial measure against each vocal one. A dot marks a pair that stands out from "
        "chance. Grey pairs could not be tested.",
    )
    scores = _oriented_scores(found)
    section.add_figure(
        "canonical_pair",
        *scores_figure(scores),
        "Each point is a person, on the first canonical pair as fitted to other people. High "
        "scores go with a high pitch.",
    )
    caption = (
        f"The face {END_OF_AXIS:g} standard deviations below and above the mean on that axis, over "
        "the mean face in grey. These are trends over the corpus, and nobody's face."
    )
    if not _is_linked(found.plain, alpha):
        caption += " No link was shown, so the axis may be chance."
    section.add_figure("axis_faces", *axis_faces_figure(found.sample.shapes, scores[:, 0]), caption)


def describe_relations(section: Section, found: Relations, settings: RelationsSettings) -> None:
    section.summary |= _summary(found.plain, settings.alpha)
    section.summary |= {"held_fixed": list(found.sample.conditions), "covariates": found.covariates}
    if found.adjusted:
        section.summary["adjusted"] = _summary(found.adjusted, settings.alpha)
    elif found.covariates:
        section.summary["adjusted"] = {"skipped": found.why_not_adjusted}
    section.summary["permutations"] = settings.permutations
    section.headline = _headline(found, settings.alpha)
    section.details["reliability"] = found.reliability.to_dict("index")
    section.findings += _findings(found, settings)
    section.notes += _notes(found)
    section.caveats += _caveats(found, settings.alpha)
    section.methods = _methods(found, settings)
    section.add_estimate("Face-voice r", found.plain.overall.r, found.plain.interval.tolist())
    _add_tables(section, found)
    _add_figures(section, found, settings.alpha)
