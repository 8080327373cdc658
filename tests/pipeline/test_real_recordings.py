"""The whole DAG on real clips, filed under awkward names."""

import json
import re
import shutil

import pandas as pd
import pytest

from tests.pipeline.running import SMALL, run

PEOPLE = ["007", "-dash", "{braces}", 'o\'neil "q"', "Zoë Ünal", "=1+1", "<b>x", "a.b", "c d"]
FILES = ["take 1.MPG", "-{x}.v2.mpg"]


@pytest.fixture(scope="module")
def finished(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    speakers = ["s1", "s2", "s3", "s4", "s5", "s30", "s33", "s34", "s16"]
    for person, speaker in zip(PEOPLE, speakers, strict=True):
        (own := folder / "my {clips}" / person).mkdir(parents=True)
        clips = sorted((shared_data / "grid" / speaker).glob("*.mpg"))
        for name, clip in zip(FILES, clips, strict=False):
            shutil.copyfile(clip, own / name)
        (own / "notes.txt").write_text("not a recording")
    (folder / "my {clips}/=1+1/@broken.wav").touch()
    before = sorted((folder / "my {clips}").rglob("*"))
    printed = run(folder, "recordings=my {clips}", "name=real", settings=SMALL)
    assert sorted((folder / "my {clips}").rglob("*")) == before
    return folder / "results/real", printed


def test_every_branch_that_has_input_finishes(finished):
    results, printed = finished
    summary = json.loads((results / "summary.json").read_bytes())
    assert "Found 18 recordings of 9 people" in printed
    assert summary["clips"] == {"total": 18, "kept": 17, "people": 9, "ignored": 9}
    assert summary["sweep"]["face"]["by_combined"] < 9
    assert "ap" in summary["asd"]["sync"] and "au_tables" in summary["au"]["skipped"]


def test_names_stay_as_they_are(finished):
    ratios = pd.read_parquet(finished[0] / "features/ratios")
    assert set(ratios["person"]) == set(PEOPLE)
    assert "007/take 1.MPG" in set(ratios["file"])


def test_the_report_names_nobody_and_the_list_beside_it_holds_no_formula(finished):
    results, _ = finished
    page = re.sub(r'base64,[^"]*', "", (results / "report.html").read_text())
    for private in [
        "dash",
        "braces",
        "neil",
        "Ünal",
        "1+1",
        "take 1",
        "broken",
        "{clips}",
        str(results.parent),
    ]:
        assert private not in page
    assert "'=1+1/@broken.wav,'=1+1," in (results / "dropped.csv").read_text()
