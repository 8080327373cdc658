"""Rates like those of docs/conversations.md hold. Clips are from the design half."""

import pytest

from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Entry
from fixtures import DATA, cut_conversations, diarization
from fixtures.conversations import PARTICIPANTS
from fixtures.interviews import make_cleaner
from fixtures.ordinary import wild_clips

pytestmark = pytest.mark.usefixtures("shared_data")


@pytest.mark.parametrize(
    ("name", "count"),
    [("talk/c02", 4), ("talk/c07", 2), ("talk/c14", 2), ("awkward/phone_turned", 1)],
)
def test_people_are_counted(tmp_path, name, count):
    assert diarization.people_seen(DATA / f"{name}.mp4", tmp_path) == count


def test_the_diarization_error(tmp_path):
    rates = diarization.error_rates(cut_conversations.conversations("design", 3), tmp_path)
    assert max(rates["mp4"] + rates["wav"]) <= 0.1


@pytest.mark.parametrize("name", ["c14", "c20"])
def test_each_listed_person_keeps_their_own_speech(name):
    both = [person for person in PARTICIPANTS["reporting"] if person.file == name]
    for own, other in diarization.shares_kept(both):
        assert own >= 0.8 and other <= 0.03


def test_sound_files_keep_their_persons_voice(tmp_path):
    lone = diarization.alone(wild_clips("design")[::3])
    assert diarization.sound_files_kept(lone, tmp_path)[1] >= 0.97
    asked = diarization.in_one_studio(["s5", "s30", "s33"])
    pure, complete = diarization.sound_files_kept(asked, tmp_path)
    assert pure >= 0.97 and complete >= 0.85


def test_a_head_that_turns_away_is_no_cut_to_someone_else():
    path = DATA / "wild/p157/1.mp4"
    clip = make_cleaner(MediaSettings(vouch_for_audio=True))(Entry(path.name, path, None))
    assert len({*clip.excerpts[0].person}) == 1 and clip.facts["has_face"]
