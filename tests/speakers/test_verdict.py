"""Whose speech it is, on made-up lips and voices. A character of a script is 0.2 s."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevoice.speakers import verdict
from facevoice.speakers.verdict import Lips, Whose
from facevoice.speakers.voices import Voices, split_at_pauses

TURNS = {"S": 0.99, "s": 0.7, "n": 0.3, "N": 0.01, "p": 0.01, " ": np.nan}
"""Surely or perhaps speaks; perhaps or surely not; in profile; out of view."""


def steps(script):
    return np.repeat(list(script), 5)


def lips(script):
    return Lips(np.array([TURNS[mark] for mark in steps(script)]), ~np.isin(steps(script), [*" p"]))


def voices(script):
    """Each letter is a voice of its own."""

    def encoder(pieces):
        counts = np.array([np.bincount(piece, minlength=128) for piece in pieces], float)
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)

    return Voices(encoder, np.array([[ord(mark)] for mark in steps(script)]))


def written(whose):
    return "".join(" O?xu"[each] for each in whose[::5])


@pytest.mark.parametrize(
    ("sound", "seen", "expected"),
    [
        ("aaaaaaaa bbbbbbbb", "SSSSSSSSSNNNNNNNN", "OOOOOOOO xxxxxxxx"),
        ("aaaaaaaa aaaaaaaa", "SSSSSSSSS        ", "OOOOOOOO ????????"),
        ("aaaaaaaa aaaaaaaa", "SSSSSSSSSpppppppp", "OOOOOOOO ????????"),
        ("aaaaaaaa bbbbbbbb", "SSSSSSSSS        ", "OOOOOOOO uuuuuuuu"),
        ("aaaaaaaaaaaaaaaaa", "SSSSSSNNNNSSSSSSS", "OOOOOO????OOOOOOO"),
        ("aaaaaaaa aaaaaaaa", "nnnnnnnnnssssssss", "???????? ????????"),
        ("aaaaaaaa bbbbbbbb", "                 ", "uuuuuuuu uuuuuuuu"),
        ("bbbbbbbb bbbbbbbb", "NNNNNNNNN        ", "xxxxxxxx uuuuuuuu"),
        ("aaaaaa bbbbbb bbbb", "SSSSSSSNNNNNNN    ", "OOOOOO xxxxxx xxxx"),
    ],
)
def test_speech_is_dropped_only_on_evidence(sound, seen, expected):
    assert (
        written(verdict.of_one_person(steps(sound) != " ", [lips(seen)], voices(sound))) == expected
    )


@pytest.mark.parametrize(
    ("sound", "one", "other", "is_kept"),
    [
        ("aaaaaaaa aaaaaaaa", "SSSSSSSS         ", "         SSSSSSSS", True),
        ("aaaaaaaa bbbbbbbb", "SSSSSSSS         ", "         SSSSSSSS", False),
        ("aaaaaaaa aaaaaaaa", "SSSSSSSS         ", "         NNNNNNNN", True),
        ("aaaaaaaa aaaaaaaa", "SSSSSSSSSNNNNNNNN", "NNNNNNNNNSSSSSSSS", False),
    ],
    ids=["two views", "two people", "a cutaway to a listener", "two people side by side"],
)
def test_among_several_faces_only_a_lone_speaker_is_kept(sound, one, other, is_kept):
    heard = steps(sound) != " "
    whose = verdict.of_unknown_person(heard, {0: lips(one), 1: lips(other)}, voices(sound))
    assert (np.isin(whose[heard], [Whose.OWN, Whose.DOUBTED]) == is_kept).all()


@given(st.lists(st.sampled_from(Whose), max_size=30))
def test_the_kept_ranges_hold_all_that_is_kept_and_nothing_that_is_dropped(marks):
    whose, inside = np.array(marks, int), np.zeros(len(marks), bool)
    for begin, end in verdict.kept_ranges(whose):
        inside[begin:end] = True
    assert (inside == np.isin(whose, [Whose.OWN, Whose.DOUBTED]))[whose != Whose.NOBODYS].all()


@given(st.lists(st.integers(1, 120), min_size=1, max_size=9))
def test_pieces_cover_the_speech_and_suit_the_encoder(lengths):
    speech = np.concatenate([200 * at + np.arange(length) for at, length in enumerate(lengths)])
    pieces = split_at_pauses(speech)
    assert np.array_equal(np.concatenate(pieces), speech)
    assert all(min(25, len(speech)) <= len(piece) <= 75 for piece in pieces)
