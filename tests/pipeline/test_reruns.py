"""Each change reruns just what depends on it, and nothing else changes a result."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from pydantic import ValidationError

from facevoice.errors import InputError
from facevoice.pipeline.code_digest import PACKAGE, code_digest, libraries_of, modules_of
from facevoice.steps._job import run_job
from tests.pipeline.running import ROOT, SMALL, au_tables_job, command, differences, planned, run

INPUTS = ["recordings=in/recordings", "ava=in/ava", "au_tables=in/au_tables", "name=mine"]
BOOKKEEPING = {"all", "ask_to_publish", "record_provenance", "write_summary", "write_report"}
AGREEMENT = {"measure_agreement": 1, "render_agreement": 1}
LTC = {"train_ltc": 1, "render_ltc": 1}
AU = {"fit_au": 1, "render_au": 1}
RELATIONS = {"relate_measures": 1, "render_relations": 1}
CLUSTERS = {"sweep_people": 1, "render_sweep": 1, "describe_people": 1, "render_explanation": 1}
CLUSTERS |= AGREEMENT | LTC
FEATURES = {"gather_features": 1, **RELATIONS, **CLUSTERS}
TABLES = {"gather_clips": 1, "count_recordings": 1, "describe_cleaning": 1, **FEATURES}
ONE_SHARD = {
    "clean_shard": 1,
    "extract_features": 2,
    "make_previews": 1,
    "write_review": 1,
    **TABLES,
}
BOTH_SHARDS = {**ONE_SHARD, "clean_shard": 2, "make_previews": 2}
EVALUATION = {"evaluate_asd": 1, "render_asd": 1}
ASD = {"train_asd": 1, **EVALUATION}
CLIP = "in/recordings/person007/clip1.mp4"


@pytest.fixture(scope="module")
def project(corpus, tmp_path_factory):
    """A finished run on a user's inputs, beside a copy of the code that tests may edit."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(corpus, folder / "in")
    (folder / "in/recordings/groups.csv").unlink()
    for part in ["src", "rules", "workflow", "config", "profiles", "envs"]:
        shutil.copytree(ROOT / part, folder / "code" / part)
    shutil.copy(ROOT / "Snakefile", folder / "code")
    run(folder, *INPUTS, settings=SMALL, code=folder / "code/src")
    return folder


def jobs(project, settings=""):
    found = planned(project, *INPUTS, settings=f"{SMALL} {settings}", code=project / "code/src")
    return {rule: count for rule, count in found.items() if rule not in BOOKKEEPING}


@contextmanager
def changed(path, edit):
    """The file as `edit` leaves its bytes (None for no file), with a date long past."""
    before = path.read_bytes() if path.exists() else None

    def put(content):
        path.unlink(missing_ok=True)
        if content is not None:
            path.write_bytes(content)
            os.utime(path, (1e9, 1e9))

    put(edit(before))
    try:
        yield
    finally:
        put(before)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", {}),
        ("agreement.permutations=99", AGREEMENT),
        ("ltc.hidden_size=8", LTC),
        ("sweep.k_max=3", CLUSTERS),
        ("asd.look_ahead=0.5", EVALUATION),
        ("asd.sync.max_epochs=1", ASD),
        ("asd.two_tower.max_epochs=1", {}),
        ("seed=1", {**CLUSTERS, **ASD, **RELATIONS, **AU}),
        ("features.low_hz=50", {"extract_features": 2, "describe_cleaning": 1, **FEATURES}),
        ("media.max_yaw=30", BOTH_SHARDS),
    ],
)
def test_a_setting(project, setting, expected):
    assert jobs(project, setting) == expected


def longer(content):
    return content + b"\n"


@pytest.mark.parametrize(
    ("file", "edit", "expected"),
    [
        (CLIP, lambda same: same, {}),
        (CLIP, longer, ONE_SHARD),
        (CLIP, lambda _: None, ONE_SHARD),
        ("in/recordings/person007/new.wav", lambda _: b"new", ONE_SHARD),
        (
            "in/recordings/notes.txt",
            lambda _: b"new",
            {"count_recordings": 1, "describe_cleaning": 1},
        ),
        ("in/au_tables/coded_labels.csv", longer, AU),
        ("in/ava/csv/val_orig.csv", longer, {"check_ava": 1, "pack_ava": 2, **ASD}),
        ("code/src/facevoice/au/pls.py", longer, AU),
        ("code/src/facevoice/ltc/classifier.py", longer, LTC),
        ("code/src/facevoice/steps/gather_features.py", longer, FEATURES),
        ("code/src/facevoice/report/asd.py", longer, {"render_asd": 1}),
        ("code/src/facevoice/commands/draw.py", longer, {}),
        ("code/src/facevoice/asd/shipped/README.md", longer, {}),
        ("code/src/facevoice/asd/shipped/sync.safetensors", longer, {**BOTH_SHARDS, **ASD}),
    ],
)
def test_a_file(project, file, edit, expected):
    with changed(project / file, edit):
        assert jobs(project) == expected


def test_the_same_inputs_by_their_absolute_paths_redo_nothing(project):
    words = [word.replace("=in/", f"={project}/in/") for word in INPUTS]
    found = planned(project, *words, settings=SMALL, code=project / "code/src")
    assert found.keys() <= BOOKKEEPING


@pytest.mark.parametrize("target", ["relations", "agreement", "au"])
def test_a_branch_asked_for_after_a_whole_run_leaves_the_whole_summary(project, target):
    assert not planned(project, target, *INPUTS, settings=SMALL, code=project / "code/src")


def test_without_snakemakes_records_nothing_is_trusted(project, tmp_path):
    shutil.copytree(project, tmp_path / "copy", symlinks=True, ignore=lambda *_: [".snakemake"])
    assert jobs(tmp_path / "copy").keys() >= {"clean_shard", "fit_au", *ASD, *CLUSTERS}


def test_the_page_follows_its_template(project):
    with changed(project / "code/src/facevoice/report/templates/page.css", longer):
        found = planned(project, *INPUTS, settings=SMALL, code=project / "code/src")
    assert set(found) - {"ask_to_publish"} == BOOKKEEPING - {"ask_to_publish", "write_summary"}


def test_killed_runs_on_one_core_in_another_folder_end_in_the_same_bytes(project, tmp_path):
    """The order of the files and the number of shards differ too."""
    shutil.copytree(project / "in", tmp_path / "in")
    files = sorted((tmp_path / "in/recordings").glob("*/*"), reverse=True)
    rows = [f"{file.parent.name}/{file.name},{file.parent.name}" for file in files]
    (tmp_path / "in/recordings/recordings.csv").write_text("\n".join(["file,person", *rows]))
    options = {"settings": f"{SMALL} shards=3", "cores": 1}

    chance = random.Random(0)
    for stop in [os.killpg, os.kill, os.killpg] * 2:
        kind = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
        started = subprocess.Popen(
            command(*INPUTS, **options),
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        left = chance.randint(1, 5)
        for line in started.stderr:
            if not (left := left - line.startswith("Execute")):
                time.sleep(chance.uniform(0, 1.5))
                stop(started.pid, kind)
                break
        started.communicate()
    run(tmp_path, *INPUTS, **options)
    assert not differences(project / "results/mine", tmp_path / "results/mine")


def test_a_waiting_job_stops_if_its_code_has_changed():
    with pytest.raises(InputError, match="code changed"):
        run_job("fit_au", "the digest of an earlier version", {})


@pytest.mark.parametrize("part", ["inputs", "values"])
def test_a_step_refuses_what_it_does_not_take(tmp_path, part):
    job = au_tables_job(tmp_path, rows=10)
    job[part]["sede"] = "1" if part == "values" else __file__
    with pytest.raises(ValidationError, match="sede"):
        run_job("generate_au_tables", code_digest("generate_au_tables"), job)


def test_no_step_that_computes_imports_wording_or_figures():
    steps = {path.stem for path in (PACKAGE / "steps").glob("[a-z]*.py")}
    renders = {"describe_cleaning", "compare_planted", "compare_variants", "write_report"}
    for step in steps - renders - {step for step in steps if step.startswith("render_")}:
        assert not [m for m in modules_of(step) if re.match(r"facevoice\.report|matplotlib", m)], (
            step
        )


def test_the_libraries_come_from_the_imports():
    assert {"av", "ai-edge-litert", "silero-vad", "pillow"} <= set(libraries_of("clean_shard"))
    assert "praat-parselmouth" in libraries_of("extract_features")
    assert "torch" in libraries_of("train_ltc") and "torch" not in libraries_of("relate_measures")
