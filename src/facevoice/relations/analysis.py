"""The whole branch: the overall test and the pairs, as recorded and with covariates held fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.preprocessing import KBinsDiscretizer

from facevoice.corpus.people import People
from facevoice.corpus.person_table import BANDWIDTH, FORMAT, NOISE, POSE, PersonTable
from facevoice.corpus.strata import amount_strata, cross_strata
from facevoice.errors import TooLittleData
from facevoice.face.measures import FACE_MEASURES
from facevoice.face.space import pose_free_space
from facevoice.relations.canonical import CanonicalTest, canonical_test, correlation
from facevoice.relations.pairs import correlate_pairs
from facevoice.relations.settings import RelationsSettings
from facevoice.stats.intervals import bootstrap_interval
from facevoice.stats.regression import basis_of
from facevoice.stats.scaling import standardise
from facevoice.voice.band import Band
from facevoice.voice.measure_names import VOICE_MEASURES

FEWEST_PEOPLE = 12
"""Beyond one for each thing that is held fixed."""
TURN = "turn of the head"
_MOST_STEPS, _PEOPLE_PER_STEP = 4, 12
_FULL_STRATUM = 6
_EXTREME = 3.0  # Standard deviations. One mistracked voice must not decide the fit.


@dataclass(frozen=True)
class Sample:
    """The people who have both a face and a voice. Everything has a row for each."""

    shapes: np.ndarray
    faces: np.ndarray
    voices: np.ndarray
    measures: pd.DataFrame
    amount: np.ndarray
    """Strata of people with a like amount of speech."""
    conditions: Mapping[str, pd.DataFrame]
    """What differs in how they were recorded."""


@dataclass(frozen=True)
class Design:
    people: np.ndarray
    """Marks who takes part. The rest has a row for each of them."""
    held: np.ndarray
    basis: np.ndarray
    strata: np.ndarray


@dataclass(frozen=True)
class Relation:
    overall: CanonicalTest
    interval: np.ndarray
    pairs: pd.DataFrame
    people: np.ndarray
    """Marks who took part."""


@dataclass
class Relations:
    """All that the branch finds."""

    sample: Sample
    plain: Relation
    raw_pairs: pd.DataFrame
    """With nothing held fixed, not even the conditions of recording."""
    reliability: pd.DataFrame
    band: Band
    covariates: list[str]
    adjusted: Relation | None = None
    why_not_adjusted: str | None = None


def _voice_space(statistics: np.ndarray, measures: pd.DataFrame) -> np.ndarray:
    """MFCCs hardly hold the pitch, so the named measures join them. A gap takes the mean."""
    named = measures[list(VOICE_MEASURES)].dropna(axis=1, how="all")
    columns = np.column_stack([statistics, named.fillna(named.mean())])
    return standardise(columns).clip(-_EXTREME, _EXTREME)


def _natural_steps(values: pd.Series) -> pd.DataFrame:
    """Indicators for a few levels of a number, cut where its values are sparse.

    Where set-ups differ in a few distinct ways, these hold them fixed in full. The number alone
    would not, since it is measured with error.
    """
    levels = min(_MOST_STEPS, len(values) // _PEOPLE_PER_STEP, values.nunique())
    if levels < 2:
        return values.to_frame().iloc[:, :0]
    steps = KBinsDiscretizer(levels, encode="onehot-dense", strategy="kmeans", subsample=None)
    return pd.DataFrame(steps.fit_transform(values.to_frame()), values.index)


def _conditions(table: PersonTable, people: pd.Index) -> dict[str, pd.DataFrame]:
    """Pitch is not among them: a head's is judged from its proportions, so it holds some."""
    known = table.conditions
    wanted = {name: known[name] for name in (FORMAT, BANDWIDTH, NOISE)}
    wanted[TURN] = known[POSE][["yaw", "turn"]]
    own = {name: columns.loc[people] for name, columns in wanted.items()}
    for name in (NOISE, TURN):
        own[name] = pd.concat([own[name], _natural_steps(own[name].iloc[:, 0])], axis=1)
    return {name: columns for name, columns in own.items() if (columns.nunique() > 1).any()}


def gather_sample(table: PersonTable, shapes: People, voices: People) -> Sample:
    by_face, by_voice = (pd.DataFrame(each.values, each.names) for each in (shapes, voices))
    people = by_face.index.intersection(by_voice.index).rename("person")
    if len(people) < FEWEST_PEOPLE:
        raise TooLittleData(
            f"Relating faces to voices needs at least {FEWEST_PEOPLE} known people with both. "
            f"{len(by_face):,} have a face, {len(by_voice):,} a voice, and {len(people)} both. "
            "Add faces and speech of the same people, under the same names."
        )
    own_shapes, measures = by_face.loc[people].to_numpy(), table.named_measures.loc[people]
    return Sample(
        shapes=own_shapes,
        faces=pose_free_space(own_shapes),
        voices=_voice_space(by_voice.loc[people].to_numpy(), measures),
        measures=measures,
        amount=amount_strata(table.recordings.loc[people], people).to_numpy(),
        conditions=_conditions(table, people),
    )


def _strata(amount: np.ndarray, held: Sequence[np.ndarray]) -> np.ndarray:
    """A category may change the spread as well as the mean, so people swap within it."""
    strata = amount
    for columns in held:
        if np.isin(columns, [0, 1]).all():
            finer = cross_strata(pd.DataFrame(np.column_stack([strata, columns])))
            is_full = np.bincount(finer)[finer] >= _FULL_STRATUM
            strata = np.where(is_full, finer, finer.max() + 1 + strata)
    return strata


def hold_fixed(sample: Sample, covariates: Mapping[str, pd.DataFrame]) -> Design:
    """Hold the sample's conditions and `covariates` fixed, among those of whom all are known."""
    everyone, factors = sample.measures.index, {**sample.conditions, **covariates}
    blocks = [columns.reindex(everyone).to_numpy() for columns in factors.values()]
    held = np.column_stack([np.empty((len(everyone), 0)), *blocks])
    known = np.asarray(np.isfinite(held).all(axis=1))
    basis = basis_of(held[known]) if known.any() else np.empty((0, 1))
    if known.sum() < FEWEST_PEOPLE + (fixed := basis.shape[1] - 1):
        raise TooLittleData(
            f"Holding {', '.join(factors)} fixed uses up {fixed} of the "
            f"{known.sum()} people of whom all of that is known, and the test needs "
            f"{FEWEST_PEOPLE} more. Add people, fill in the sheet, or merge rare categories."
        )
    strata = _strata(sample.amount[known], [block[known] for block in blocks])
    return Design(known, held[known], basis, strata)


def overall_test(sample: Sample, design: Design, permutations: int, seed: int) -> CanonicalTest:
    spaces = sample.faces[design.people], sample.voices[design.people]
    return canonical_test(*spaces, design.basis, design.strata, permutations, seed)


def relate(
    sample: Sample, covariates: Mapping[str, pd.DataFrame], settings: RelationsSettings, seed: int
) -> Relation:
    design = hold_fixed(sample, covariates)
    overall = overall_test(sample, design, settings.permutations, seed)
    interval = bootstrap_interval(
        lambda drawn: correlation(overall.scores, drawn), np.arange(overall.n), seed=seed
    )
    pairs = correlate_measures(sample.measures[design.people], design.held)
    return Relation(overall, interval, pairs, design.people)


def correlate_measures(measures: pd.DataFrame, held: np.ndarray | None = None) -> pd.DataFrame:
    held = np.empty((len(measures), 0)) if held is None else held
    return correlate_pairs(measures[list(FACE_MEASURES)], measures[list(VOICE_MEASURES)], held)
