"""What `detect` takes and writes. The people are drawn, and their voices synthetic."""

import shutil

import numpy as np
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call
from pyannote.core import Segment
from pyannote.database.util import load_rttm
from pympi import Eaf

from facevoice.cli import main
from facevoice.detect.findings import Findings
from facevoice.media.decode import Recording
from facevoice.speakers.turns import Turn
from fixtures.drawn_conversation import write_conversation
from fixtures.recordings import write_recording


def detect(*arguments):
    return main(["detect", *map(str, arguments)])


@pytest.fixture(scope="module")
def results(film, tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    assert detect(film.path, "--out", out) == 0
    return out


def test_each_person_has_one_number_and_their_turns_on_screen_and_off(film, results):
    scores = pd.read_csv(results / "scores.csv")
    assert (scores["track"] == np.take([0, 1, 0, 1, 1], (scores["time"] // 3).astype(int))).all()
    turns = load_rttm(results / "speakers.rttm")["a_film"]
    speakers = [turns.crop(Segment(at, at + 3)).argmax() for at in range(0, 15, 3)]
    assert speakers == [f"track{person}" for person in film.speakers]


def test_the_fields_own_readers_find_the_same_turns(results):
    turns = load_rttm(results / "speakers.rttm")["a_film"]
    table = pd.read_csv(results / "speakers.csv", index_col="speaker")
    grid, document = parselmouth.read(str(results / "turns.TextGrid")), Eaf(results / "turns.eaf")
    assert list(document.get_tier_names()) == [*table.index, "overlap"]
    for tier, label in enumerate(table.index, 1):
        expected = [(span.start, span.end) for span in turns.label_timeline(label)]
        in_praat = [
            [call(grid, f"Get {end} time of interval", tier, at) for end in ("start", "end")]
            for at in range(1, call(grid, "Get number of intervals", tier) + 1)
            if call(grid, "Get label of interval", tier, at) == label
        ]
        in_elan = [(a / 1000, b / 1000) for a, b, _ in document.get_annotation_data_for_tier(label)]
        np.testing.assert_allclose([in_praat, sorted(in_elan)], [expected] * 2, atol=1e-3)
        assert table["turns"][label] == len(expected)
        assert table["seconds"][label] == pytest.approx(turns.label_duration(label), abs=0.01)


def test_overlap_is_where_two_or_more_speak():
    spans = [(0, 5), (1, 2), (1.5, 3), (4, 6), (6, 7)]
    found = Findings(np.empty((0, 2)), 7, True, [Turn(*s, track=n) for n, s in enumerate(spans)])
    assert found.overlaps().tolist() == [[1, 3], [4, 5]]
    assert [row.overlap_seconds for row in found.totals()] == [3, 1, 1.5, 1, 0]


def test_with_a_look_ahead_nothing_later_is_used(film, tmp_path):
    with Recording(film.path) as recording:
        frames, audio = [rgb for _, rgb in recording.frames(0, 10)], recording.audio()
    tables = []
    for seconds in (10, 7):
        path = tmp_path / f"{seconds}.mkv"
        write_recording(path, frames[: 25 * seconds], audio[: 16_000 * seconds])
        assert detect(path, "--out", path.with_suffix(""), "--no-video", "--look-ahead", 0.2) == 0
        tables.append(pd.read_csv(path.with_suffix("") / "scores.csv").query("time < 6.5"))
    assert tables[0]["track"].equals(tables[1]["track"])
    assert tables[0].groupby(tables[0]["time"] // 3)["track"].max().tolist() == [0, 1, 0]


def test_a_folder_gives_a_folder_for_each_file_and_one_bad_file_stops_nothing(tmp_path, capsys):
    for name in ("a.wav", "deep/a.wav", "b.wav"):
        write_conversation(tmp_path / name, "01")
    (tmp_path / "b.mp3").write_text("no sound")
    (tmp_path / "notes.txt").write_text("")
    assert detect(tmp_path, "--out", tmp_path / "out") == 1
    tables = sorted(tmp_path.glob("out/**/speakers.csv"))
    assert [str(t.parent.relative_to(tmp_path / "out")) for t in tables] == ["a", "b.wav", "deep/a"]
    assert pd.read_csv(tables[0])["speaker"].tolist() == ["voice0", "voice1"]
    assert "1 of 4 files have no results" in capsys.readouterr().err
    assert detect(tmp_path / "a.wav", tmp_path / "deep/a.wav", "--out", tmp_path / "out") == 1
    assert "would share the folder" in capsys.readouterr().err


def test_earlier_results_go_and_the_users_files_stay(results, tmp_path, capsys):
    out = shutil.copytree(results, tmp_path / "out")
    (out / "subtitles.srt").write_text("my own")
    write_conversation(tmp_path / "a.wav", "0")
    assert detect(tmp_path / "a.wav", "--out", out) == 0
    assert not (out / "annotated.mp4").exists() and not (out / "scores.csv").exists()
    assert (out / "subtitles.srt").read_text() == "my own"

    (out / "turns.eaf").write_text("corrected in ELAN")
    assert detect(tmp_path / "a.wav", "--out", out) == 0
    assert f"Moved to {out / 'set_aside'}" in capsys.readouterr().err
    assert (out / "set_aside/turns.eaf").read_text() == "corrected in ELAN"
    assert "ANNOTATION_DOCUMENT" in (out / "turns.eaf").read_text()

    (tmp_path / "speakers.csv").write_text("who took part")
    assert detect(tmp_path / "a.wav", "--out", tmp_path) == 0
    assert (tmp_path / "set_aside/speakers.csv").read_text() == "who took part"
