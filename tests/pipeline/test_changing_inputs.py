"""Recordings come, go and change, and runs die: the results are always those of a fresh run."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from facevoice.pipeline.ownership import FROZEN_PLAN
from tests.pipeline.running import ROOT, SMALL, command, differences, planned, run

PEOPLE = {f"person{number:03}": f"Zofia{number}" for number in range(5, 12)}
SETTINGS = f"{SMALL} sweep.k_max=2 ltc.max_epochs=1 ltc.folds=2 asd.models=[correlator]"
CLIP = "in/Zofia7/clip1.mp4"
MEDDLER = """
import pathlib, sys
if "{step}" in sys.orig_argv:
    path = pathlib.Path("{file}")
    {deed}
"""


@pytest.fixture(scope="module")
def finished(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    for person, name in PEOPLE.items():
        shutil.copytree(corpus / "recordings" / person, folder / "in" / name)
    go(folder)
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "project", symlinks=True)


def go(folder, *words, settings="", **options):
    return run(folder, *words, "recordings=in", settings=f"{SETTINGS} {settings}", **options)


def files_decoded(project):
    """By the jobs that have run since this was last asked."""
    logs = list(project.glob("results/in/logs/clean_shard/*.log"))
    counts = [re.search(r"Decoded (\d+)", log.read_text())[1] for log in logs]
    for log in logs:
        log.unlink()
    return sum(map(int, counts))


def test_only_what_changed_is_decoded_and_the_bytes_are_a_fresh_runs(project, corpus, tmp_path):
    files_decoded(project)
    shutil.copy(corpus / "recordings/person012/clip1.mp4", project / "in/Zofia5/new.mp4")
    shutil.copy(corpus / "recordings/person013/clip1.mp4", project / CLIP)
    (project / "in/Zofia8/clip2.mp4").unlink()
    (project / "in/Zofia9/clip2.mp4").rename(project / "in/Zofia10/misfiled.mp4")
    go(project, "features")
    assert files_decoded(project) == 2
    shutil.copytree(project / "in", tmp_path / "fresh/in")
    go(tmp_path / "fresh", "features")
    changed = differences(project / "results/in", tmp_path / "fresh/results/in")
    assert all(name.startswith("outdated/") for name in changed)


def test_an_analysis_reruns_only_if_its_inputs_content_changed(project):
    (project / "in/Zofia5/broken.wav").write_text("This gives no features.")
    before = (project / "results/in/ltc/result.json").read_bytes()
    go(project)
    for log in ("sweep_people", "train_asd/correlator", "evaluate_asd/correlator"):
        assert "is skipped" in (project / f"results/in/logs/{log}.log").read_text()
    assert (project / "results/in/ltc/result.json").read_bytes() == before
    assert json.loads((project / "results/in/summary.json").read_text())["clips"]["kept"] > 0
    assert not planned(project, "recordings=in", settings=SETTINGS)


@pytest.mark.parametrize("deed", ["path.write_bytes(b'other')", "path.unlink(missing_ok=True)"])
def test_a_recording_that_changes_during_a_run_leaves_nothing_wrong(project, tmp_path, deed):
    whole = (project / CLIP).read_bytes()
    (tmp_path / "sitecustomize.py").write_text(
        MEDDLER.format(step="clean_shard", file=CLIP, deed=deed)
    )
    (project / "in/Zofia7/new.wav").touch()
    meddling = os.pathsep.join([str(tmp_path), str(ROOT / "src")])
    printed = go(project, "media", "--forcerun=clean_shard", succeeds=False, code=meddling)
    assert "during the run" in printed and "Traceback" not in printed
    (project / CLIP).write_bytes(whole)
    assert "Kept" in go(project, "media")
    rows = json.loads((project / "results/in/media/result.json").read_text())
    assert rows["kept"] == rows["total"] - 1


def test_a_table_that_changes_during_a_run_leaves_nothing_wrong(corpus, tmp_path):
    table = next(shutil.copytree(corpus / "au_tables", tmp_path / "au").rglob("*.csv"))
    deed = "path.write_bytes(path.read_bytes() + b'\\n')"
    (tmp_path / "sitecustomize.py").write_text(MEDDLER.format(step="fit_au", file=table, deed=deed))
    meddling = os.pathsep.join([str(tmp_path), str(ROOT / "src")])
    assert "during the run" in run(tmp_path, "au", "au_tables=au", succeeds=False, code=meddling)
    assert not (tmp_path / "results/au/au/result.json").exists()


def test_the_summary_holds_what_was_asked_for_and_what_is_still_true(project):
    results = project / "results/in"
    go(project, "agreement", settings="sweep.k_face=2")
    summary = json.loads((results / "summary.json").read_text())
    assert "ari" in summary["agreement"] and "did not ask" in summary["ltc"]["skipped"]
    assert "ap" in summary["asd"]["correlator"] and (results / "dropped.csv").exists()


def test_the_guard_outlives_the_work_folder_and_lets_a_corrected_sheet_in(project, corpus):
    shutil.rmtree(project / "results/in/work")
    other = f"recordings={corpus / 'recordings/person001'}"
    assert "another input" in run(project, "--dry-run", other, "name=in", succeeds=False)
    rows = [f"{file},{file.parent.name}" for file in project.glob("in/*/*")]
    (project / "saved.csv").write_text("\n".join(["file,person", *rows]))
    assert planned(project, "recordings=saved.csv", "name=in")


def test_a_dry_run_writes_nothing(corpus, tmp_path):
    assert planned(tmp_path, f"recordings={corpus / 'recordings'}")
    assert [path.name for path in tmp_path.iterdir()] == [".snakemake"]
    assert not (tmp_path / ".snakemake/facevoice").exists()


def test_a_failing_run_ends_when_nobody_reads_its_output(tmp_path):
    (tmp_path / "au").mkdir()
    (tmp_path / "au/notes.txt").touch()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    words = command("results/au/au/result.json", "au_tables=au")
    started = subprocess.Popen(words, cwd=tmp_path, **pipes)
    try:
        # It hung where the failure was the first thing that it could not print.
        next(line for line in started.stdout if b"rule fit_au" in line)
        while not (tmp_path / "results/au/logs/fit_au.log").exists():
            time.sleep(0.01)
        started.stdout.close()
        assert started.wait(timeout=20) != 0
    finally:
        started.kill()


def test_a_cluster_job_of_a_killed_run_stops_and_takes_its_snakemake_along(tmp_path):
    """That Snakemake would delete the job's outputs, which are by then the next run's."""
    (plan := tmp_path / "plan.json").touch()
    job = (
        "import pathlib, threading, time; from facevoice.steps._job import _stop_with_owner; "
        f"threading.Thread(target=_stop_with_owner).start(); pathlib.Path({str(plan)!r}).unlink(); "
        "time.sleep(30)"
    )
    wrapper = (
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {job!r}]); print('tidy')"
    )
    environment = os.environ | {FROZEN_PLAN: str(plan), "SLURM_JOB_ID": "1"}
    words = [sys.executable, "-c", wrapper, "snakemake"]
    done = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=25)
    assert done.returncode == -9 and not done.stdout


def test_two_runs_fill_a_shared_store_once(tmp_path):
    script = (
        "import pathlib, sys, time; from facevoice.asd.data.shared_parts import Shelf, link_part; "
        "out, shelf = pathlib.Path(sys.argv[1], '0'), Shelf(pathlib.Path('store'), True); "
        "link_part(out, shelf, 'key', None, lambda _: (print('filled'), time.sleep(2)))"
    )

    def fill(name):
        return subprocess.check_output([sys.executable, "-c", script, name], cwd=tmp_path)

    with ThreadPoolExecutor() as pool:
        assert b"".join(pool.map(fill, "ab")).count(b"filled") == 1
    assert all((tmp_path / name / "0/tracks.parquet").exists() for name in "ab")


def test_a_shared_store_follows_the_speaker_models_file(project):
    from facevoice.asd.detector import SHIPPED
    from facevoice.pipeline.compose import compose_config
    from facevoice.pipeline.plan import make_plan

    model = shutil.copy(SHIPPED / "sync.safetensors", project)

    def version():
        config = compose_config(ROOT / "config", {"media": {"speaker_model": model}})
        return make_plan(config).version("clean_shard", config.media)

    before = version()
    shutil.copy(SHIPPED / "correlator.safetensors", model)
    assert version() != before
