import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

from facevoice.clusters.settings import AgreementSettings, SweepSettings
from facevoice.report.section import read_result
from facevoice.steps import (
    measure_agreement,
    measure_example_agreement,
    render_agreement,
    render_example_agreement,
    render_example_sweep,
    render_sweep,
    sweep_example,
    sweep_people,
)
from fixtures.cluster_corpus import data_of, plan_clips, run_step, write_corpus
from tests.report.reading import unsupported


def experiment(name):
    text = (Path(__file__).parents[2] / "config" / "experiment" / f"{name}.yaml").read_text()
    return yaml.safe_load(text)["sweep"]


def run(folder, clips, strata=None, **sweep):
    paths = write_corpus(folder, clips) | {"sweep": data_of(folder / "sweep")}
    run_step(
        sweep_people,
        render_sweep,
        paths,
        out=folder / "sweep",
        settings=SweepSettings(**sweep),
        seed=0,
    )
    settings = AgreementSettings(strata=strata, permutations=199)
    run_step(
        measure_agreement,
        render_agreement,
        paths,
        out=folder / "agreement",
        settings=settings,
        seed=0,
    )
    results = read_result(folder / "sweep"), read_result(folder / "agreement")
    for result in results:
        if "report" in result:
            headline = {key: result[key] for key in result.keys() - {"details", "report"}}
            assert not unsupported(" ".join(result["report"]["findings"]), headline)
    return results


def words(result):
    return json.dumps(result["report"])


def test_planted_groups_are_recovered_and_partial_people_counted(tmp_path):
    clips = plan_clips(36)
    clips.loc[:3, "has_face"] = False
    clips.loc[4:5, "has_speech"] = False
    clips.loc[6:7, "person"] = None
    sweep, agreement = run(tmp_path, clips)
    assert sweep["face"]["by_silhouette"] == sweep["voice"]["by_combined"] == 3
    assert not sweep["face"]["one_blob"]
    assert (agreement["n"], agreement["face_only"], agreement["voice_only"]) == (32, 1, 2)
    assert agreement["ari"] == 1 and agreement["significant"]
    assert agreement["p_value"] == agreement["every_k_p_value"] == 0.005
    people = pd.read_parquet(tmp_path / "sweep" / "people.parquet").merge(clips).dropna()
    assert adjusted_rand_score(people.face_group, people.face_cluster) == 1
    assert "who0" not in words(sweep) + words(agreement)


def test_the_same_input_gives_the_same_bytes(tmp_path):
    for name in "ab":
        run(tmp_path / name, plan_clips(9))
    for path in (tmp_path / "a").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "b" / path.relative_to(tmp_path / "a")).read_bytes()


@pytest.mark.parametrize("confound", ["site", "width"])
def test_agreement_that_a_confound_explains_is_not_claimed(tmp_path, confound):
    clips = plan_clips(30)
    clips[confound] = 100 * (clips.face_group + 1)
    clips["site"] = clips.get("site", clips.face_group).astype(str)
    _, agreement = run(tmp_path, clips, strata="Site" if confound == "site" else None)
    assert (agreement["p_value_plain"], agreement["p_value"]) == (0.005, 1)
    assert not agreement["significant"] and agreement["detectable_ari"] is None
    plain, within = re.findall(r"chance gives (\S+) \(sd \S+; p = ([\d.]+)", words(agreement))
    assert abs(float(plain[0])) < 0.02 and (plain[1], within) == ("0.005", ("1.000", "1"))
    assert "No agreement is claimed" in words(agreement)
    assert "That gives 3 strata" in words(agreement)
    assert pd.read_csv(tmp_path / "agreement/tests.csv")["strata"].tolist() == [3, 1, 3, 3]


def test_voices_alone_are_swept(tmp_path):
    sweep, agreement = run(tmp_path, plan_clips(12).assign(has_face=False))
    assert sweep["voice"]["k"] == 3 and "at least 6" in sweep["face"]["skipped"]
    assert "0 have a face cluster" in agreement["skipped"]
    assert pd.read_parquet(tmp_path / "sweep" / "people.parquet").face_cluster.isna().all()


@pytest.mark.parametrize("clips", [plan_clips(3), plan_clips(9).assign(person=None)])
def test_too_few_people_get_a_reason_and_no_number(tmp_path, clips):
    for result in run(tmp_path, clips):
        assert list(result) == ["skipped"] and "at least 6" in result["skipped"]


def test_extractors_are_never_pooled(tmp_path):
    clips = plan_clips(12)
    clips.loc[:6, "landmark_source"] = "openface"
    sweep, agreement = run(tmp_path, clips)
    assert (sweep["face"]["n"], sweep["voice"]["n"], agreement["n"]) == (9, 12, 9)
    assert "7 clips, and 3 people" in words(sweep)


def test_the_papers_k_is_used_and_its_cost_and_origin_are_given(tmp_path):
    sweep, agreement = run(tmp_path, plan_clips(24), k_max=5, **experiment("paper"))
    assert (agreement["k_face"], agreement["by_silhouette"]["k_voice"]) == (8, 3)
    assert sweep["face"]["k_range"] == [2, 5] and sweep["voice"]["silhouette_cost"] > 0.05
    assert "outside knowledge" in words(sweep) and "peaked at 5" in words(sweep)


def test_few_people_limit_k_and_the_page_says_how_little_they_show(tmp_path):
    sweep, agreement = run(tmp_path, plan_clips(7, clips=1), k_face=8, k_min=3)
    assert sweep["face"]["k"] == sweep["voice"]["k"] == 2
    assert "lowered to 2" in words(sweep)
    assert "very little" in words(sweep) and "very little" in words(agreement)


def test_a_choice_at_the_end_of_the_range_is_pointed_out(tmp_path):
    sweep, _ = run(tmp_path, plan_clips(30, groups=5).assign(has_face=False), k_max=4)
    assert sweep["voice"]["at_range_end"] and "Raise sweep.k_max" in words(sweep)


def test_the_worked_example(tmp_path):
    sweep, agreement = tmp_path / "sweep", tmp_path / "agreement"
    run_step(
        sweep_example,
        render_example_sweep,
        {},
        out=sweep,
        settings=SweepSettings(**experiment("k_selection")),
        seed=0,
    )
    run_step(
        measure_example_agreement,
        render_example_agreement,
        {"sweep": data_of(sweep)},
        out=agreement,
        settings=AgreementSettings(),
        seed=0,
    )
    faces, voices = read_result(sweep), read_result(agreement)
    assert (faces["face"]["by_silhouette"], faces["face"]["by_combined"]) == (2, 8)
    assert "the scores differ" in words(faces)
    assert voices["related"]["p_value"] < 0.01 < 0.05 < voices["random"]["p_value"]
    drawn = pd.read_csv(sweep / "mean_faces.csv").cluster
    assert drawn.tolist() == np.flatnonzero(np.array(faces["face"]["sizes"]) >= 5).tolist()


@pytest.mark.parametrize("references", [19, 38])
def test_few_gaussians_still_tell_groups_from_a_blob(tmp_path, references):
    sweep, _ = run(tmp_path, plan_clips(30).assign(has_face=False), gaussian_references=references)
    assert not sweep["voice"]["one_blob"]


def test_an_outlier_is_named_as_one_and_is_no_cluster(tmp_path):
    clips = plan_clips(30, groups=1)
    clips.loc[:1, ["face_group", "voice_group"]] = 1
    sweep, _ = run(tmp_path, clips, choose_by="silhouette")
    people = pd.read_parquet(tmp_path / "sweep" / "people.parquet")
    for modality in ("face", "voice"):
        clusters = people[f"{modality}_cluster"]
        assert sweep[modality]["one_blob"] and (clusters == clusters[0]).sum() > 1
        assert people.person[people[f"{modality}_outlier"] == 1].tolist() == ["who00000"]
    assert "1 outlier" in words(sweep)


def test_strata_that_leave_nobody_to_swap_with_stop_the_test(tmp_path):
    clips = plan_clips(30)
    clips["age"] = (20 + clips.index // 2).astype(str)
    _, agreement = run(tmp_path, clips, strata="age")
    assert "can't be run: 30 of 30" in agreement["skipped"]


@pytest.mark.parametrize(("narrow", "high_hz", "voices"), [(2, 8000, 28), (3, 3400, 30)])
def test_the_band_narrows_for_a_tenth_of_the_people(tmp_path, narrow, high_hz, voices):
    clips = plan_clips(30, clips=1)
    clips.loc[: narrow - 1, "bandwidth_hz"] = 3900
    sweep, _ = run(tmp_path, clips, k_max=3)
    assert (sweep["band"]["high_hz"], sweep["voice"]["n"]) == (high_hz, voices)
    assert sweep["band"]["people_left_out"] == 30 - voices
