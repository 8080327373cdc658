"""The two steps that read the table of people, on synthetic features."""

import json

import numpy as np
import pandas as pd
import pytest

from facevoice import InputError
from facevoice.clusters.settings import SweepSettings
from facevoice.corpus.feature_tables import MEASURES
from facevoice.corpus.labels import Label
from facevoice.relations.settings import RelationsSettings
from facevoice.report.section import Section, read_result
from facevoice.steps import (
    describe_people,
    relate_measures,
    render_explanation,
    render_relations,
    render_sweep,
    sweep_people,
)
from fixtures.cluster_corpus import data_of, plan_clips, run_step, write_corpus


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr(Section, "add_figure", lambda *_: None)


def relate(folder, clips, covariates=None):
    settings = RelationsSettings(covariates=covariates, permutations=199)
    paths = write_corpus(folder, clips)
    run_step(
        relate_measures, render_relations, paths, out=folder / "out", settings=settings, seed=0
    )
    return read_result(folder / "out")


def test_a_link_that_a_covariate_carries_goes_when_it_is_held_fixed(tmp_path):
    clips = plan_clips(42).assign(site=lambda rows: np.take(list("xyz"), rows.face_group))
    clips.loc[:3, "site"] = None
    result = relate(tmp_path, clips, "Site")
    assert result["n"] == 42 and result["r"] > 0.9 and result["p_value"] == 0.005
    assert result["adjusted"]["n"] == 40 and not result["adjusted"]["significant"]
    assert "but no overall link is shown with site held fixed" in result["report"]["headline"]
    pairs = pd.read_csv(tmp_path / "out/pairs.csv")
    assert (
        len(pairs) == 13 * 12
        and (pairs["q"] < 0.05).sum() > 50
        and pairs["q_adjusted"].min() > 0.05
    )
    assert "who0" not in json.dumps(result)


@pytest.mark.parametrize(("column", "values"), [("snr_db", [15, 45]), ("width", [320, 640])])
def test_a_link_that_the_recording_carries_is_not_claimed(tmp_path, column, values):
    clips = plan_clips(40, groups=2)
    clips[column] = np.take(values, clips.face_group)
    result = relate(tmp_path, clips)
    assert not result["significant"] and not result["pairs_found"]
    assert pd.read_csv(tmp_path / "out/pairs.csv")["r_raw"].abs().max() > 0.8


def test_a_test_that_cannot_be_run_says_so(tmp_path):
    result = relate(tmp_path, plan_clips(20).assign(nickname=lambda rows: rows.person), "nickname")
    assert "uses up 19 of the 20" in result["adjusted"]["skipped"]
    assert "can't be run" in result["report"]["findings"][-1]
    assert "at least 12" in relate(tmp_path / "few", plan_clips(8))["skipped"]


def label(cells):
    return Label(pd.DataFrame({"person": list(map(str, range(len(cells)))), "x": cells}), "x")


def test_columns_are_read_as_people_type_them():
    ages = label([*map(str, range(20, 30)), "30,5", " 31", "NA", None])
    assert not ages.is_categorical and ages.values()[["10", "11"]].tolist() == [30.5, 31]
    assert len(ages.regressors()) == 12
    assert label(["1", "2", "3", "1.0"]).regressors().shape == (4, 3)
    assert label(["F", "f", "M"]).regressors().shape == (3, 2)
    with pytest.raises(InputError, match="'3o' for 10"):
        label([*map(str, range(20, 30)), "3o"]).check_kind()


def describe(folder, clips):
    paths = write_corpus(folder, clips) | {"sweep": data_of(folder / "sweep")}
    run_step(
        sweep_people,
        render_sweep,
        paths,
        out=folder / "sweep",
        settings=SweepSettings(k_max=3),
        seed=0,
    )
    run_step(
        describe_people, render_explanation, paths, people=folder / "people.csv", out=folder / "out"
    )
    return pd.read_csv(folder / "people.csv"), read_result(folder / "out")


def test_the_table_of_people(tmp_path):
    clips = plan_clips(12).assign(town="Köln", note="=1+1", yaw="left")
    clips.loc[:1, "has_face"] = False
    people, _ = describe(tmp_path, clips)
    assert (tmp_path / "people.csv").read_bytes().startswith(b"\xef\xbb\xbfperson,")
    assert len(people) == 12 and set(people["speech_seconds"]) == {6}
    assert people[list(MEASURES)].isna().sum().tolist() == [1] * 13 + [0] * 12
    assert people.loc[0, ["town", "note", "sheet_yaw"]].tolist() == ["Köln", "'=1+1", "left"]
    f0 = pd.read_parquet(tmp_path / "measures").groupby("person")["f0_hz"].mean()
    assert people["f0_hz"].tolist() == pytest.approx(f0.tolist(), rel=1e-5)


def test_people_are_listed_even_if_too_few_to_cluster(tmp_path):
    people, result = describe(tmp_path, plan_clips(3))
    assert len(people) == 3 and people["face_cluster"].isna().all() and "skipped" in result


def test_clusters_that_follow_the_microphone_are_shown_to(tmp_path):
    clips = plan_clips(24, groups=2).assign(snr_db=lambda rows: 20.0 + 20 * rows.voice_group)
    clips["face_group"] = clips.index // 4 % 2
    _, result = describe(tmp_path, clips)
    # The groups differ in the means of the MFCCs, which are half of the space.
    assert result["voice"]["explained"]["noise"] > 0.25 > 0.1 > result["face"]["explained"]["noise"]
    assert "noise" in result["voice"]["differ_most_in"]
