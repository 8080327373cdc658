"""The whole DAG on a small demo, and what a user meets around it."""

import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pyarrow.parquet as pq
import pytest

from facevoice.commands import run as run_command
from facevoice.errors import InputError
from facevoice.io.parquet import open_table
from tests.pipeline.running import ROOT, SMALL, planned, run

HEADLINES = {
    "clips": {"total", "kept", "people"},
    "relations": {"n", "r", "p_value"},
    "sweep": {"face", "voice"},
    "agreement": {"n", "k_face", "k_voice", "ari", "nmi", "ami", "p_value"},
    "ltc": {"accuracy", "chance", "n_test"},
    "asd": {"sync"},
    "au": {"r2_test", "r2_full", "rows"},
}


def read_json(path):
    return json.loads(path.read_bytes())


def test_the_demo_recovers_what_was_planted(demo):
    results = demo / "results/demo"
    summary, truth = read_json(results / "summary.json"), read_json(results / "corpus/truth.json")
    assert "Report: results/demo/report.html" in (demo / "printed.txt").read_text()
    assert all(keys <= summary[branch].keys() for branch, keys in HEADLINES.items())
    assert summary["agreement"]["p_value"] < 0.01 and summary["au"]["r2_test"] > 0.8
    clips = pd.read_parquet(results / "media/clips.parquet")
    assert set(clips.loc[~clips["kept"], "file"]) == set(truth["bad_files"])
    assert "Warning" not in (demo / "printed.txt").read_text()
    assert set(pd.read_csv(results / "dropped.csv")["file"]) >= set(truth["bad_files"])


def test_the_feature_tables_hold_exactly_what_was_kept(demo):
    results = demo / "results/demo"
    clips = pd.read_parquet(results / "media/clips.parquet").set_index("file")
    names = ("ratios", "landmarks", "shapes", "mfcc")
    ratios, landmarks, shapes, mfcc = (pd.read_parquet(results / "features" / n) for n in names)
    assert list(shapes["file"]) == list(clips.index[clips["has_face"]])
    assert set(ratios["file"]) >= set(landmarks.query("abs(yaw) <= 20")["file"])
    assert set(ratios["ratios"].map(len)) == {2278}
    assert (
        landmarks.groupby("file").size().equals(clips.query("has_face")["frames_kept"].astype(int))
    )
    spoken = mfcc.groupby("file")["speech"].sum() / 100
    assert (spoken - clips.query("has_speech")["speech_seconds"]).abs().max(skipna=False) < 0.1


def test_a_second_run_does_nothing(demo):
    assert "Nothing to be done" in run(demo, settings=SMALL)
    assert not planned(demo, "--configfile", "results/demo/config.yaml")


@pytest.mark.parametrize(
    ("target", "last", "not_needed"),
    [
        ("media", "gather_clips", "extract_features"),
        ("features", "gather_features", "generate_scenes"),
        ("sweep", "sweep_people", "measure_agreement"),
        ("agreement", "measure_agreement", "train_ltc"),
        ("ltc", "train_ltc", "measure_agreement"),
        ("asd", "evaluate_asd", "clean_shard"),
        ("au", "fit_au", "fetch_face_models"),
        ("report", "write_report", "compare_variants"),
        ("results/demo/au/result.json", "fit_au", "write_report"),
    ],
)
def test_each_target_asks_for_only_what_it_needs(tmp_path, target, last, not_needed):
    jobs = planned(tmp_path, target)
    assert last in jobs and not_needed not in jobs


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["seeed=1"], "Did you mean 'seed'"),
        (["--configfile", "results/gone/config.yaml"], "no such config file"),
        (["recordings=nowhere"], "'nowhere' does not exist"),
        (["recordings=."], "would be written inside"),
        (["name=demo", f"au_tables={ROOT / 'config'}"], "results of another input"),
        (["recordings=results/demo/corpus/recordings", "experiment=fsdd"], "no column 'digit'"),
        (["ltc", f"au_tables={ROOT / 'config'}"], "no target 'ltc'"),
        (["au", f"au_tables={ROOT / 'envs'}"], "facevoice: .*envs"),
    ],
)
def test_a_mistake_is_shown_plainly(demo, words, message):
    printed = run(demo, *words, succeeds=False)
    assert re.search(message, printed) and "Traceback" not in printed


def test_a_table_from_a_newer_release_is_refused(demo, tmp_path):
    table = open_table(demo / "results/demo/features/ratios").read()
    pq.write_table(table.replace_schema_metadata({"facevoice_format": "3"}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="newer facevoice"):
        open_table(tmp_path / "a.parquet")


def test_snakemakes_own_report_and_lint(demo):
    run(demo, "--report", "snakemake.html", settings=SMALL)
    assert "report.html" in (demo / "snakemake.html").read_text()
    assert "Congratulations" in run(demo, "--lint", "text", settings=SMALL)


def test_a_study_shares_its_inputs_and_ends_in_a_comparison(corpus, tmp_path):
    words = f"au_tables={corpus / 'au_tables'}", "name=2024_01", "seeds=[0,1]"
    run(tmp_path, *words)
    results = tmp_path / "results/2024_01"
    summary = read_json(results / "summary.json")
    each = [variant["au"]["r2_test"] for variant in summary["variants"].values()]
    row = summary["comparison"][0]
    assert row["seeds"] == len(each) == 2 and row["value"] == pytest.approx(sum(each) / 2)
    assert row["value"] - row["low"] == pytest.approx(12.706 * abs(each[0] - each[1]) / 2, 1e-3)
    assert (results / "variants/seed-1/report.html").exists()
    jobs = planned(tmp_path, "seeds=[0,1,2]", settings="grid.ltc.hidden_size=[8,16]")
    assert (jobs["gather_features"], jobs["train_ltc"]) == (1, 6)


def test_the_wheel_runs_in_an_empty_folder(corpus, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    recordings = shutil.copytree(corpus / "recordings/person005", tmp_path / "in/person")
    (empty := tmp_path / "empty").mkdir()
    printed = run(
        empty, f"recordings={recordings.parent}", code=tmp_path / "site", settings="shards=1"
    )
    assert "site/facevoice/_workflow" in printed
    summary = read_json(empty / "results/in/summary.json")
    assert summary["clips"]["people"] == 1 and "skipped" in summary["agreement"]


def test_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="run it in WSL"):
        run_command.main([])
