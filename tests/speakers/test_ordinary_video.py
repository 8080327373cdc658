"""Rates like those of docs/accuracy.md hold on a part of the data, through the commands."""

import json

import pandas as pd
import pytest

from fixtures import who_speaks
from fixtures.conversations import ALL_AT_ONCE, PARTICIPANTS
from fixtures.ordinary import wild_clips
from tests.pipeline.running import SMALL, run

pytestmark = pytest.mark.usefixtures("shared_data")
PEOPLE = PARTICIPANTS["reporting"]


@pytest.fixture(scope="module")
def dubbing():
    pairs = who_speaks.with_strangers(wild_clips("reporting"))[::4]

    def rates(condition):
        return who_speaks.rates(pd.concat(who_speaks.dubbing_rows(p, condition) for p in pairs))

    return {condition: rates(condition) for condition in who_speaks.CONDITIONS}


def test_cleaning_keeps_the_speech_of_people_who_talk_alone(tmp_path):
    speech, clips = who_speaks.lone_speech_kept(wild_clips("design"), tmp_path)
    assert speech >= 0.95 and clips >= 0.98


def test_the_main_job_runs_to_its_report(tmp_path):
    clips = wild_clips("design")[::3]
    sheet = pd.DataFrame({"file": clips, "person": [clip.parent.name for clip in clips]})
    sheet.to_csv(tmp_path / "clips.csv", index=False)
    printed = run(tmp_path, "recordings=clips.csv", settings=SMALL)
    results = tmp_path / "results/clips"
    assert pd.read_parquet(results / "media/clips.parquet")["has_speech"].mean() >= 130 / 136
    assert "Warning" not in printed and (results / "report.html").exists()
    assert "ap" in json.loads((results / "summary.json").read_text())["asd"]["sync"]


def test_own_speech_is_marked_and_a_strangers_is_not(dubbing):
    precision, own, dubbed = dubbing["as it came"]
    assert precision >= 0.98 and own >= 0.9 and dubbed <= 0.08


@pytest.mark.parametrize("condition", list(who_speaks.CONDITIONS)[1:])
def test_poor_recordings_cost_little(dubbing, condition):
    assert dubbing[condition] == pytest.approx(dubbing["as it came"], abs=0.05)


def test_the_right_face_of_two():
    pairs = who_speaks.with_strangers(wild_clips("design"))[::4]
    assert all(who_speaks.picks_the_right_face(pair, at % 2) for at, pair in enumerate(pairs))


def test_interviews(tmp_path):
    in_turn = [person for person in PEOPLE if person.file not in ALL_AT_ONCE]
    seconds = who_speaks.interview_seconds(in_turn, tmp_path).sum()
    assert seconds["kept_own"] >= max(0.98 * seconds["kept"], 0.9 * seconds["own"])


def test_listeners(tmp_path):
    assert who_speaks.listeners_speech_kept(PEOPLE, tmp_path)[0] <= 0.1


def test_conversations():
    precision, speaking, silent = who_speaks.rates(who_speaks.conversation_rows(PEOPLE))
    assert precision >= 0.93 and speaking >= 0.8 and silent <= 0.15
