from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevoice.au.datasets import read_au_tables
from facevoice.au.fitting import Regression, other_rows
from facevoice.au.names import PYFEAT_AUS
from facevoice.au.sampling import balance, split_rows
from facevoice.au.settings import AuSettings
from facevoice.au.validation import validate
from facevoice.demo.au_tables import draw_aus, planted_effects, planted_neutral
from facevoice.face.registration import register
from facevoice.io.parquet import LANDMARK_COLUMNS

AU = {name: index for index, name in enumerate(PYFEAT_AUS)}


def regression_of(folder, *tables, **settings):
    for number, table in enumerate(tables):
        table.to_csv(folder / f"{number}.csv", index=False)
    settings = AuSettings(**settings)
    return Regression(read_au_tables(folder, settings), settings, None, seed=0)


def worst_error(result):
    """In pixels, on a face with its eyes 56 apart."""
    return np.abs(result.model.effects - planted_effects()).max()


@pytest.mark.parametrize("elsewhere", [[("AU12", "AU26")], []], ids=["same habit", "other habit"])
def test_an_uncoded_au_does_not_bias_the_one_it_goes_with(tmp_path, planted_table, elsewhere):
    complete = planted_table(900, seed=1, together=elsewhere)
    partial = planted_table(1800, seed=2, together=[("AU12", "AU26")])
    assert (
        worst_error(validate(regression_of(tmp_path, complete, partial.drop(columns="AU26")))) < 0.3
    )
    assert worst_error(validate(regression_of(tmp_path, complete, partial.assign(AU26=0)))) > 4


def test_no_data_set_need_code_every_au(tmp_path, planted_table):
    tables = [
        planted_table(900, seed=seed).drop(columns=lacking)
        for seed, lacking in enumerate([["AU06", "AU25"], ["AU12", "AU01"], ["AU26", "AU02"]])
    ]
    assert worst_error(validate(regression_of(tmp_path, *tables))) < 0.3


def test_stray_gaps_do_not_bias_the_coefficients(tmp_path, planted_table):
    table = planted_table(4000)
    gaps = np.random.default_rng(0).random(4000) < 0.4
    unknown = validate(regression_of(tmp_path, table.assign(AU26=table["AU26"].mask(gaps, 999))))
    absent = validate(regression_of(tmp_path, table.assign(AU26=table["AU26"].mask(gaps, 0))))
    assert worst_error(unknown) < 0.8 < 2 < worst_error(absent)


def test_identity_is_not_learned_as_expression(tmp_path, planted_table):
    aus = draw_aus(np.random.default_rng(0), 800)
    aus[:400, AU["AU14"]] = np.random.default_rng(1).random(400) < 0.8
    table = planted_table(800, subjects=8, aus=aus)
    table.loc[:399, "y_8"] += 30  # Those who often dimple also have long chins.
    assert worst_error(validate(regression_of(tmp_path, table))) < 1.5
    assert worst_error(validate(regression_of(tmp_path, table, centre=False))) > 5


def test_a_folds_faces_reach_neither_its_fit_nor_its_components(demo_tables):
    settings = AuSettings(rows_per_au=50)
    data = read_au_tables(demo_tables, settings)
    template = planted_neutral()
    clean = Regression(data, settings, template, seed=0)
    folds = clean.folds(np.arange(len(data.aus)))
    landmarks = data.landmarks.copy()
    landmarks[folds[0]] += np.random.default_rng(0).normal(0, 30, (len(folds[0]), 136))
    spoilt = Regression(replace(data, landmarks=landmarks), settings, template, seed=0)
    fits = [regression.fit(other_rows(folds, 0)) for regression in (clean, spoilt)]
    assert not set(data.group[fits[0].drawn]) & set(data.group[folds[0]])
    np.testing.assert_allclose(*(fit.components.coefficients() for fit in fits))
    assert validate(clean).fold_components[0] == validate(spoilt).fold_components[0]


def test_unrelated_aus_score_no_better_than_the_mean_face(tmp_path, planted_table):
    table = planted_table(600, subjects=6)
    table[list(AU)] = draw_aus(np.random.default_rng(9), 600)
    result = validate(regression_of(tmp_path, table))
    assert result.least_squares.r2 < result.test.r2 < 0.005 < result.full.r2
    assert abs(result.mean_face.r2) < 1e-9


def test_scores_equal_those_worked_out_row_by_row(tmp_path, planted_table):
    table = planted_table(300).drop(columns="subject")
    faces = planted_neutral() + table[list(AU)].to_numpy() @ planted_effects()
    table[LANDMARK_COLUMNS] = faces = faces + np.random.default_rng(0).normal(size=faces.shape)
    plain = {"registration": "none", "centre": False, "rows_per_au": None, "components": 20}
    result = validate(regression_of(tmp_path, table, **plain))
    design, missed = np.column_stack([table[list(AU)], np.ones(300)]), faces.copy()
    for block in range(3):
        test = np.arange(300) // 100 == block
        missed[test] -= design[test] @ np.linalg.lstsq(design[~test], faces[~test])[0]
    spread = faces - faces.mean(axis=0)
    jaw = [*range(17), *range(68, 85)]
    assert result.test.r2 == pytest.approx(1 - (missed**2).sum() / (spread**2).sum())
    assert result.test.r2_by_region["jaw"] == pytest.approx(
        1 - (missed[:, jaw] ** 2).sum() / (spread[:, jaw] ** 2).sum()
    )
    distance = np.hypot(missed[:, :68], missed[:, 68:]).mean()
    assert result.test.error == pytest.approx(distance / 56, rel=0.005)


def test_interaction_terms_find_a_planted_one(tmp_path, planted_table):
    aus = draw_aus(np.random.default_rng(0), 900)
    table = planted_table(900, aus=aus)
    aus[:, AU["AU26"]] = aus[:, AU["AU01"]] * aus[:, AU["AU12"]]
    table[LANDMARK_COLUMNS] = planted_table(900, aus=aus)[LANDMARK_COLUMNS]
    result = validate(regression_of(tmp_path, table, aus=[1, 12], interactions=True))
    chin = result.model.predict(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]))[:, 68 + 8]
    np.testing.assert_allclose(chin - chin[0], [0, 0, 0, 13], atol=1.5)


@given(st.floats(-3, 3), st.floats(0.01, 50), st.floats(-0.5, 0.5))
def test_registration_undoes_a_pose(angle, size, shear):
    neutral = planted_neutral()
    turn = size * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    yawn = neutral + planted_effects()[AU["AU26"]]
    posed = (turn @ yawn.reshape(2, 68) + 300).reshape(1, 136)
    np.testing.assert_allclose(register(posed, neutral, "similarity")[0], yawn, atol=1e-6)
    sheared = (turn @ [[1, shear], [0, 2]] @ neutral.reshape(2, 68) + 300).reshape(1, 136)
    np.testing.assert_allclose(register(sheared, neutral, "affine")[0], neutral, atol=1e-6)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(-1, 4)), min_size=1, max_size=60))
def test_groups_stay_whole_and_other_rows_go_in_blocks(rows):
    dataset, group = np.array(sorted(rows, key=lambda row: row[0])).T
    fold = split_rows(group, dataset, 3, seed=0)
    blocked = (group < 0) | (len(set(group)) == 1)
    assert all(len(set(fold[group == name])) == 1 for name in set(group[~blocked]))
    for index in set(dataset[blocked]):
        own = fold[blocked & (dataset == index)]
        assert np.count_nonzero(np.diff(own)) == min(len(own), 3) - 1


def test_balancing_caps_common_aus_and_keeps_rare_and_neutral_rows():
    kind = np.repeat([0, 1, 2], [500, 7, 300])
    drawn = balance(kind[:, None] == [0, 1], 40, seed=0)
    assert np.bincount(kind[drawn]).tolist() == [40, 7, 40]
    assert len(set(drawn)) == len(drawn)


def test_two_detectors_differences_are_not_put_down_to_uncoded_aus(tmp_path, shared_data):
    for detector in ("openface", "pyfeat"):
        (tmp_path / detector).symlink_to(shared_data / detector)
    model = validate(regression_of(tmp_path)).model
    assert model.effects[AU["AU12"], 68 + 48] < -1
    assert 5 < model.effects[AU["AU26"], 68 + 8] < 25
