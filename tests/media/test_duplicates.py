"""Copies and excerpts are planted among drawn people, and so are look-alikes that must stay."""

from dataclasses import replace

import numpy as np
import pytest

from facevoice.cleaning.duplicates import find_duplicates
from facevoice.cleaning.matching import sound_the_same
from facevoice.corpus.clip import Clip, Excerpt
from facevoice.corpus.entries import Entry
from facevoice.demo.people import make_person
from facevoice.demo.recordings import make_take
from fixtures.recordings import write_recording
from fixtures.stored_clips import store_clips


@pytest.fixture(scope="module")
def dropped(clean, tmp_path_factory):
    """Files the named recordings under people, and gives the cause of each that is dropped."""
    folder, rng = tmp_path_factory.mktemp("duplicates"), np.random.default_rng(3)
    ann, bob = make_person(0, 0, rng), make_person(1, 3, rng)
    frames, audio = make_take(ann, 6, rng)
    again, other = make_take(ann, 3, rng), make_take(bob, 6, rng)
    contents = {
        "whole.mp4": (frames, audio),
        "copy.mkv": (frames, audio),
        "excerpt.avi": (frames[52:127], audio[52 * 640 : 127 * 640]),
        "start.mp3": (None, audio[1234:40_000] / 4),
        "end.ogg": (None, audio[55_555:]),
        "silent.avi": (frames, None),
        "silent excerpt.mp4": (frames[61:136], None),
        "second take.mp4": again,
        "silent second take.mp4": (again[0], None),
        "second camera.mp4": (other[0], audio),
        "same opening.wav": (None, np.append(audio[:32_000], other[1][32_000:])),
    }
    clips = {
        name: clean(write_recording(folder / name, *content), vouch_for_audio=True)
        for name, content in contents.items()
    }
    assert all(clip.facts["has_face"] or clip.facts["has_speech"] for clip in clips.values())
    store = store_clips(folder, clips.values())

    def find(people, keep=None):
        entries = {name: Entry(name, folder / name, person) for name, person in people.items()}
        if keep:
            entries[keep] = replace(entries[keep], keep="both")
        reasons = find_duplicates(store, entries)
        return {name: reason.split(" (")[0] for name, reason in reasons.items()}

    return find


@pytest.mark.parametrize(
    "name", ["excerpt.avi", "start.mp3", "end.ogg", "silent.avi", "silent excerpt.mp4"]
)
def test_a_part_of_a_recording_is_caught(dropped, name):
    assert dropped({name: "ann", "whole.mp4": "ann"}) == {name: "duplicate"}
    under_two = dropped({name: "bob", "whole.mp4": "ann"})
    assert under_two == dict.fromkeys([name, "whole.mp4"], "duplicate under two people")


@pytest.mark.parametrize(
    "name", ["second take.mp4", "silent second take.mp4", "second camera.mp4", "same opening.wav"]
)
def test_what_is_only_alike_stays(dropped, name):
    assert dropped({name: "bob", "whole.mp4": "ann"}) == {}


def test_turns_cut_from_a_recording_of_nobody_in_particular_stay(dropped):
    assert dropped({"whole.mp4": None, "start.mp3": "ann", "end.ogg": "bob"}) == {}


def test_every_copy_of_a_disputed_recording_goes(dropped):
    people = {"whole.mp4": "ann", "copy.mkv": "ann", "second take.mp4": "ann", "end.ogg": "bob"}
    assert set(dropped(people)) == {"whole.mp4", "copy.mkv", "end.ogg"}


def test_the_sheet_says_which_copy_to_keep(dropped):
    people = {"whole.mp4": "ann", "copy.mkv": "ann"}
    assert dropped(people) == {"whole.mp4": "duplicate"}
    assert dropped(people, keep="whole.mp4") == {"copy.mkv": "duplicate"}


@pytest.mark.parametrize("both_hear_it_all", [False, True])
def test_speech_that_one_clip_missed_is_compared_but_not_what_it_dropped(
    drawn_talk, both_hear_it_all
):
    """Each keeps one half of the same sound, as the two sides of an interview do."""
    audio, clips = np.float32(drawn_talk[1]), []
    for half in ([[0, 64_000]], [[64_000, 128_000]]):
        heard = np.array([[0, 128_000]] if both_hear_it_all else half)
        excerpt = Excerpt(0.0, audio, speech=heard, windows=np.array(half))
        clips.append(Clip("a", {"speech_seconds": 4.0}, [excerpt]))
    assert sound_the_same(*clips, offset=0.0) != both_hear_it_all
