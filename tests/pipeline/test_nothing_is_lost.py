"""No run loses a user's file or a true result, and none leaves a false one looking current."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import facevoice
from fixtures.recordings import write_recording
from tests.pipeline.running import SMALL, planned, public, run

PEOPLE = {f"person{number:03}": f"Zofia{chr(60 + number)}" for number in range(5, 15)}
SETTINGS = f"{SMALL} sweep.k_max=2 ltc.max_epochs=1 ltc.folds=2 asd.models=[correlator]"
MODELS = ["ltc/ltc.safetensors", "asd/correlator/model.safetensors"]
CODE = Path(facevoice.__file__).parents[2]


def go(folder, *words, settings="", recordings="in", **options):
    words = [*words, f"recordings={recordings}", "name=mine"]
    return run(folder, *words, settings=f"{SETTINGS} {settings}", **options)


def jobs(folder, *words, **options):
    return planned(folder, *words, "recordings=in", "name=mine", settings=SETTINGS, **options)


@pytest.fixture(scope="module")
def finished(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    for person, name in PEOPLE.items():
        (folder / "in" / name).mkdir(parents=True)
        for clip in ("clip1.mp4", "clip2.mp4"):
            shutil.copy(corpus / "recordings" / person / clip, folder / "in" / name)
    go(folder)
    shutil.copytree(folder, folder.with_name("finished_copy"), symlinks=True)
    return folder


@pytest.fixture
def project(finished):
    """The finished run, put back in the same place, since the review page holds its path."""
    shutil.rmtree(finished)
    return shutil.copytree(finished.with_name("finished_copy"), finished, symlinks=True)


@pytest.fixture
def results(project):
    return project / "results/mine"


def write_sheet(path, files):
    path.write_text("\n".join(["file,person", *(f"{file},{file.parent.name}" for file in files)]))
    return path


def traces(folder, needles):
    files = [path for path in folder.rglob("*") if path.is_file()]
    held = {path: os.fsencode(path.relative_to(folder)) + path.read_bytes() for path in files}
    for path in held.keys() & folder.rglob("*.parquet"):  # Their text is compressed.
        held[path] += pd.read_parquet(path).select_dtypes("str").to_csv().encode()
    return {path for path, content in held.items() if any(n in content for n in needles)}


def test_1_a_recording_kept_among_the_results_stays(project, results):
    files = sorted(project.glob("in/*/*"))
    trimmed = files.pop().rename(results / "media/trimmed.mp4")
    go(project, "media", recordings=write_sheet(project / "sheet.csv", [*files, trimmed]))
    go(project, "media", recordings=write_sheet(project / "sheet.csv", [*files[1:], trimmed]))
    clips = pd.read_parquet(results / "media/clips.parquet").set_index("file")
    assert trimmed.exists() and clips.loc[str(trimmed), "kept"]


def test_2_a_folder_that_was_never_ours_keeps_its_files(project):
    names = ["study/plan.txt", "au/notes.txt", "variants/a/b.txt", "report.html"]
    pilot = project / "results/pilot"
    for name in [*names, "media/clips.parquet"]:
        (pilot / name).parent.mkdir(parents=True, exist_ok=True)
        (pilot / name).write_text(name)
    printed = run(project, "media", "recordings=in/ZofiaA", "name=pilot")
    assert [(pilot / name).read_text() for name in names] == names
    assert (pilot / "set_aside/media/clips.parquet").read_text() == "media/clips.parquet"
    assert re.search("Moved to results/pilot/set_aside.*media/clips.parquet", printed)


def test_3_a_users_files_among_the_results_outlive_a_renaming_and_a_sheet(project, results):
    own = [results / folder / "mine.txt" for folder in ("relations", "sweep", "media", "features")]
    for path in own:
        path.write_text("mine")
    (project / "in/ZofiaA/clip1.mp4").rename(project / "in/ZofiaA/first.mp4")
    printed = go(project, "relations")
    go(project, "media", recordings=write_sheet(project / "saved.csv", project.glob("in/*/*")))
    assert [path.read_text() for path in own] == ["mine"] * 4
    assert "gone" not in printed


@pytest.mark.parametrize("has_sheet", [False, True])
def test_4_an_outage_stops_the_run_and_changes_nothing(project, results, has_sheet):
    if has_sheet:
        write_sheet(project / "in/recordings.csv", project.glob("in/*/*"))
    before, clips = public(results), sorted(results.glob("work/clips/*/*/*"))
    for folder in sorted(project.glob("in/*/"))[1:]:
        shutil.rmtree(folder)
    printed = go(project, "media", succeeds=False)
    assert "18 of the 20 recordings" in printed and "withdraw=true" in printed
    forecast = go(project, "media", "--dry-run", "withdraw=true")
    assert re.search(r"Would remove.*ltc.*report\.html", forecast)
    assert public(results) == before and sorted(results.glob("work/clips/*/*/*")) == clips


def test_5_a_smaller_or_different_config_deletes_nothing_that_is_true(project, results):
    before = public(results)
    go(project, "sweep", "seeds=[0,1]", settings="asd.models=[sync]")
    after = public(results)
    assert [after.get(name) for name in MODELS] == [before[name] for name in MODELS]
    assert (results / "variants/seed-1/sweep/result.json").exists()
    go(project, settings="review.enabled=false")
    assert (results / "variants/seed-1/sweep/result.json").exists()
    assert not (results / "review").exists() and not (results / "outdated").exists()


@pytest.mark.parametrize("key", ["media.speaker_model", "asd.checkpoint"])
def test_6_a_runs_own_model_is_refused_as_its_input(project, results, key):
    before = public(results)
    printed = go(project, settings=f"{key}=results/mine/{MODELS[1]}", succeeds=False)
    assert public(results) == before
    assert "among its outputs" in printed and "localrule" not in printed


@pytest.mark.parametrize("is_up_to_date", [False, True])
def test_7_nothing_is_left_of_someone_who_withdraws(project, results, is_up_to_date):
    from facevoice.corpus.store import ClipStore

    store = ClipStore(results.glob("work/media/*.json"))
    audio = store.read("ZofiaC/clip1.mp4").excerpts[0].audio
    (preview,) = store.derived_path("ZofiaC/clip1.mp4", "review", "").parent.glob("*.review.*")
    shown = json.loads(preview.read_bytes())
    face_and_voice = [shown[key][len(shown[key]) // 2 :][:200] for key in ("sound", "portrait")]
    needles = [b"ZofiaC", audio[8000:8016].tobytes(), *map(str.encode, face_and_voice)]
    assert all(traces(results, [needle]) for needle in needles)
    (log := project / ".snakemake/log/failed.log").write_text("results/mine/logs: ZofiaC is bad")
    (other := project / ".snakemake/log/other.log").write_text("results/other/logs")
    edited = results / "people.csv"
    edited.write_text(edited.read_text() + "my note")
    shutil.rmtree(project / "in/ZofiaC")
    sheet = write_sheet(results / "review/corrected.csv", project.glob("in/*/*"))

    if is_up_to_date:
        printed = go(project, "media", recordings=sheet)
        assert not traces(results, needles[1:])
        assert re.search("gone: .*withdraw=true", printed)
        assert (results / "outdated/ltc/ltc.safetensors").exists()
    printed = go(project, "media", "withdraw=true", recordings=sheet)
    assert traces(project, needles) == {edited}
    assert "  results/mine/people.csv" in printed and "review/corrected.csv" in printed
    assert sheet.exists() and other.exists() and not log.exists()
    assert not list(results.glob("**/ltc*.safetensors"))
    assert "withdraw" not in (results / "config.yaml").read_text()


def test_a_withdrawal_reaches_a_shared_store_and_a_sheet_that_still_lists_them(project, results):
    rows = [f"{file},{file.parent.name}," for file in sorted(project.glob("in/*/*"))]
    guest = f"{project}/in/ZofiaA/clip1.mp4,Guest,1"
    (sheet := project / "sheet.csv").write_text("\n".join(["file,person,start", *rows, guest]))
    for seconds in (60, 61):  # Each makes a part of its own.
        settings = f"asd.store=store asd.seconds_per_person={seconds}"
        go(
            project,
            "results/mine/work/tracks/recordings/tracks.parquet",
            recordings=sheet,
            settings=settings,
        )
    assert len(list(project.glob("store/recordings/*/"))) == 2
    sheet.write_text("\n".join(["file,person,start", *rows]))
    shutil.rmtree(project / "in/ZofiaC")
    printed = go(project, "review", "withdraw=true", recordings=sheet)
    assert traces(project, [b"ZofiaC", b"Guest"]) == {sheet}
    assert not list(project.glob("store/recordings/*/"))
    assert re.search("line 6: .*Delete that row", printed)
    assert re.search("stay for someone else.*ZofiaA/clip1.mp4", printed)


OUT_OF_MEMORY = """
import errno, av, av.error
def fail(*_, **__):
    raise av.error.MemoryError(errno.ENOMEM, "Cannot allocate memory")
if "snakemake" not in __import__("sys").orig_argv:
    av.open = fail
"""


def test_8_running_out_of_memory_fails_the_job_and_is_not_stored(
    project, results, corpus, tmp_path
):
    shutil.copy(corpus / "recordings/person015/clip1.mp4", project / "in/ZofiaA/new.mp4")
    (tmp_path / "sitecustomize.py").write_text(OUT_OF_MEMORY)
    before, code = public(results), os.pathsep.join([str(tmp_path), str(CODE / "src")])
    printed = go(project, "media", code=code, succeeds=False)
    assert "out of memory" in printed and "new.mp4" in printed and "Traceback" not in printed
    assert public(results) == before
    go(project, "media")
    assert pd.read_parquet(results / "media/clips.parquet")["kept"].all()


UNDER_A_LIMIT = """
import resource, sys
from pathlib import Path
import psutil
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Entry
from fixtures.interviews import make_cleaner

clean = make_cleaner(MediaSettings(vouch_for_audio=True))
small, large = (Entry("a", Path(name), "a") for name in sys.argv[1:])
clean(small)
for spare in (2, 8, 16, 32, 48, 2000):
    limit = psutil.Process().memory_info().vms + (spare << 20)
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
    try:
        print(clean(large).facts["has_face"], flush=True)
    except Exception as error:
        print(type(error).__name__, flush=True)
"""


def test_8_under_a_real_limit_a_face_is_found_or_cleaning_fails(drawn_talk, tmp_path):
    frames = [np.repeat(np.repeat(frame, 12, 0), 12, 1) for frame in drawn_talk[0][:10]]
    large = write_recording(tmp_path / "large.mp4", frames)
    small = write_recording(tmp_path / "small.mp4", drawn_talk[0][:10])
    printed = subprocess.check_output([sys.executable, "-c", UNDER_A_LIMIT, small, large], cwd=CODE)
    *limited, free = printed.decode().split()
    assert free == "True" and set(limited) <= {"MachineFault", "MemoryError"}


def test_9_two_files_that_swap_names_swap_their_turns(corpus, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, person in {"a": "person005", "b": "person006"}.items():
        shutil.copy(corpus / "recordings" / person / "clip1.mp4", folder / f"{name}.mp4")
    turns = [f"SPEAKER {name} 1 0 {end} <NA> <NA> me <NA> <NA>" for name, end in ["a9", "b1"]]
    (folder / "turns.rttm").write_text("\n".join(turns))
    rows = ["file,person,speech", "a.mp4,ann,turns.rttm:me", "b.mp4,bob,turns.rttm:me"]
    (folder / "recordings.csv").write_text("\n".join(rows))
    for _ in range(2):
        go(tmp_path, "media")
        seconds = pd.read_parquet(tmp_path / "results/mine/media/clips.parquet")["speech_seconds"]
        assert seconds[0] > 1.5 and seconds[1] <= 1
        for old, new in ["ac", "ba", "cb"]:
            (folder / f"{old}.mp4").rename(folder / f"{new}.mp4")


def test_9_an_upgrade_of_parselmouth_measures_again_and_decodes_nothing(project, tmp_path):
    (newer := tmp_path / "praat_parselmouth-99.dist-info").mkdir()
    (newer / "METADATA").write_text("Name: praat-parselmouth\nVersion: 99\n")
    (newer / "RECORD").write_text(distribution("praat-parselmouth").read_text("RECORD"))
    found = jobs(project, code=os.pathsep.join([str(tmp_path), str(CODE / "src")]))
    assert "extract_features" in found and "clean_shard" not in found


def test_10_a_report_that_is_no_longer_true_is_moved_until_it_is_again(project, results, corpus):
    before = public(results)
    new = shutil.copy(corpus / "recordings/person015/clip1.mp4", project / "in/ZofiaA/new.mp4")
    printed = go(project, "relations")
    assert not (results / "report.html").exists()
    assert re.search(r"Out of date.*ltc.*report\.html", printed)
    after = public(results)
    for name in ["report.html", *MODELS]:
        assert after[f"outdated/{name}"] == before[name]
    assert "skipped" in json.loads(after["summary.json"])["ltc"]

    new.unlink()
    assert "rule train_ltc" not in go(project, "media")
    assert [public(results).get(name) for name in MODELS] == [before[name] for name in MODELS]


def test_11_a_caption_reruns_only_rendering(project, tmp_path):
    for part in ["src", "rules", "workflow", "config", "profiles", "envs"]:
        shutil.copytree(CODE / part, tmp_path / part)
    shutil.copy(CODE / "Snakefile", tmp_path)
    wording = tmp_path / "src/facevoice/report/ltc.py"
    wording.write_text(wording.read_text().replace("Learning curves,", "How it learned,"))
    found = jobs(project, code=tmp_path / "src").keys() - {"all", "ask_to_publish"}
    assert found == {"render_ltc", "record_provenance", "write_summary", "write_report"}
    go(project, code=tmp_path / "src")
    assert "How it learned," in (project / "results/mine/report.html").read_text()


def test_relations_and_review_together_train_nothing(corpus, tmp_path):
    found = planned(tmp_path, "relations", "review", f"recordings={corpus / 'recordings'}")
    assert {"relate_measures", "write_review"} <= set(found)
    assert not {"train_asd", "train_ltc"} & set(found)


def test_without_its_work_folder_a_run_still_knows_what_is_true(project, results):
    before = public(results)
    shutil.rmtree(results / "work")
    go(project, "media")
    assert public(results) == before


def test_forceall_decodes_again(project, results):
    go(project, "media", "--forceall")
    logs = "".join(log.read_text() for log in results.glob("logs/clean_shard/*"))
    assert sum(map(int, re.findall(r"Decoded (\d+)", logs))) == 20


def test_a_work_folder_that_is_the_users_is_refused(corpus, tmp_path):
    (own := tmp_path / "results/pilot/work/media/a.txt").parent.mkdir(parents=True)
    own.write_text("mine")
    words = f"recordings={corpus / 'recordings'}", "name=pilot"
    assert "is not facevoice's" in run(tmp_path, *words, succeeds=False)
    assert own.read_text() == "mine"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_folder_of_an_earlier_release_is_set_aside_and_the_users_files_stay(
    project, results, release
):
    """Those releases wrote the same results, with no record of them."""
    record = json.loads((results / ".facevoice-runs.json").read_bytes())
    for path in [*results.glob(".facevoice-*")]:
        path.unlink()
    shutil.rmtree(project / ".snakemake")
    for name in ("receipts", "public", "data"):
        shutil.rmtree(results / "work" / name)
    if release == "0.1.0":
        (results / "work/inputs.json").write_text(json.dumps(record["paths"]))
    else:
        (results / "inputs.json").write_text(json.dumps(record))
    kept = [results / "work" / name for name in ("features/0.h5", "tracks/recordings/faces.bin")]
    for path in kept:
        path.write_text("what that release kept")
    (results / "people.csv").write_text("edited")
    before = public(results)
    (results / "relations/mine.csv").write_text("mine")
    go(project, "media")
    after = public(results)
    assert {name: after.get(f"set_aside/{name}") for name in before} == before
    assert after["relations/mine.csv"] == b"mine" and "report.html" not in after
    assert not any(path.exists() for path in [*kept, results / "ltc"])
