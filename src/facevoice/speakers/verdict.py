"""Whose speech each 40 ms is: by the lips where they give evidence, and else by the voice."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.faces import RATE
from facevoice.speakers.voices import BENEFIT_OF_DOUBT, Voice, Voices, split_at_pauses
from facevoice.voice.ranges import runs_of

_SURELY_SPEAKS, _SURELY_NOT = 0.9, 0.1
_SHORTEST_OWN, _SHORTEST_OTHER = 8, 12
"""Steps that must be sure: of a phrase for it to be their own, and of a turn for another's."""
_LONGEST_LAPSE = 32  # Steps.
_SHORTEST_VOICE = 15  # Steps; a voice can't be told from less.
_SURELY_SAME_VOICE = 0.08
_SECOND_SPEAKER = int(1.5 * RATE)


class Whose(IntEnum):
    NOBODYS = 0
    OWN = 1
    DOUBTED = 2
    """Kept, since nothing speaks against it."""
    OTHERS = 3
    """The lips were still, or out of step."""
    UNPLACED = 4
    """The lips say nothing, and a second voice is heard."""


class Lips(NamedTuple):
    """One face at each step of the sound."""

    turn: np.ndarray
    """The chance that it is this face's turn; NaN where it is out of view."""
    readable: np.ndarray
    """Whether it is large and clear enough for still lips to be evidence."""


def _turns(speech: np.ndarray, marks: np.ndarray) -> Iterator[np.ndarray]:
    """The steps of each run of marked speech. A pause doesn't end a run."""
    return (speech[begin:end] for begin, end in runs_of(marks[speech]))


def by_lips(heard: np.ndarray, faces: list[Lips]) -> np.ndarray:
    """`Whose` at each step, taking the faces for one person's."""
    whose, speech = np.where(heard, Whose.DOUBTED, Whose.NOBODYS), np.flatnonzero(heard)
    if not faces:
        return whose
    turn = np.fmax.reduce([face.turn for face in faces])
    readable = np.all([face.readable | np.isnan(face.turn) for face in faces], axis=0)
    for begin, end in runs_of(heard & (turn >= 0.5)):
        if np.sum(turn[begin:end] > _SURELY_SPEAKS) >= min(_SHORTEST_OWN, (end - begin) / 2):
            whose[begin:end] = Whose.OWN
    for steps in _turns(speech, (turn < 0.5) & readable):
        is_sure = np.sum(turn[steps] < _SURELY_NOT) >= max(_SHORTEST_OTHER, len(steps) / 2)
        # A moment's mismatch within the person's own phrase is no turn.
        beside = whose[max(steps[0] - 1, 0)], whose[min(steps[-1] + 1, len(whose) - 1)]
        is_a_lapse = len(steps) < _LONGEST_LAPSE and Whose.OWN in beside
        if is_sure and not is_a_lapse:
            whose[steps] = Whose.OTHERS
    return whose


def _settle_scraps(whose: np.ndarray) -> None:
    """A moment of doubt beside someone else's speech is theirs, unless a pause lies between."""
    others = np.pad(whose >= Whose.OTHERS, 1)
    for begin, end in runs_of(whose == Whose.DOUBTED):
        if end - begin < _SHORTEST_VOICE and (others[begin] or others[end + 1]):
            whose[begin:end] = Whose.OTHERS


def _compare_with_own_voice(whose: np.ndarray, voices: Voices) -> None:
    speech = np.flatnonzero(whose)
    others = [steps for steps in _turns(speech, whose == Whose.OTHERS) if len(steps) >= RATE]
    doubted = [
        piece
        for steps in _turns(speech, whose == Whose.DOUBTED)
        for piece in split_at_pauses(steps)
        if len(piece) >= _SHORTEST_VOICE
    ]
    if not others and not doubted:
        return
    own, strangers = voices.of(np.flatnonzero(whose == Whose.OWN)), []
    for steps in others:
        # A cutaway to a listener who resembles the speaker shows still lips under their voice.
        if (voice := voices.of(steps)).likeness(own) > _SURELY_SAME_VOICE:
            whose[steps] = Whose.DOUBTED
        else:
            strangers.append(voice)
    rival = Voice.pooled(strangers) if strangers else None
    for steps, voice in zip(doubted, voices.of_each(doubted), strict=True):
        if rival and voice.embedding @ rival.embedding > voice.embedding @ own.embedding:
            whose[steps] = Whose.OTHERS
        elif voice.likeness(own) < (0 if rival else -BENEFIT_OF_DOUBT):
            whose[steps] = Whose.UNPLACED


def of_one_person(heard: np.ndarray, faces: list[Lips], voices: Voices) -> np.ndarray:
    """`Whose` at each step, where the faces, if there are any, are all the person's."""
    whose = by_lips(heard, faces)
    _settle_scraps(whose)
    doubted = np.flatnonzero(whose == Whose.DOUBTED)
    if np.sum(whose == Whose.OWN) >= _SHORTEST_VOICE:
        _compare_with_own_voice(whose, voices)
    elif np.sum(whose == Whose.OTHERS) >= len(doubted) / 2 or voices.are_several(doubted):
        whose[doubted] = Whose.UNPLACED
    _settle_scraps(whose)
    return whose


def of_unknown_person(heard: np.ndarray, faces: Mapping[int, Lips], voices: Voices) -> np.ndarray:
    """`Whose` at each step, where any of the tracks may be the person: all or nothing is theirs."""
    spoken = {track: by_lips(heard, [face]) == Whose.OWN for track, face in faces.items()}
    spoken = {track: own for track, own in spoken.items() if own.sum() >= RATE}
    whose = of_one_person(heard, [faces[track] for track in spoken or faces], voices)
    seen_together = any(
        np.sum(np.isfinite(faces[one].turn + faces[other].turn)) > RATE
        for one, other in combinations(spoken, 2)
    )
    has_second_voice = np.sum(whose >= Whose.OTHERS) >= _SECOND_SPEAKER
    if seen_together or has_second_voice or _sound_unlike(list(spoken.values()), voices):
        whose[np.isin(whose, [Whose.OWN, Whose.DOUBTED])] = Whose.UNPLACED
    return whose


def _sound_unlike(spoken: list[np.ndarray], voices: Voices) -> bool:
    """Whether any track's speech is in another voice than that of the rest."""
    if len(spoken) < 2:
        return False
    each = [voices.of(np.flatnonzero(own)) for own in spoken]
    rests = (Voice.pooled(each[:at] + each[at + 1 :]) for at in range(len(each)))
    return any(voice.likeness(rest) < 0 for voice, rest in zip(each, rests, strict=True))


def kept_ranges(whose: np.ndarray) -> np.ndarray:
    """The person's turns, with the pauses within them, as (n, 2) steps."""
    kept = np.isin(whose, [Whose.OWN, Whose.DOUBTED])
    turns = [run for run in runs_of(whose < Whose.OTHERS) if kept[slice(*run)].any()]
    for turn in turns:
        # The pause beside someone else's turn may hold its faint first or last sound.
        first, last = turn[0] + np.flatnonzero(kept[slice(*turn)])[[0, -1]]
        turn[:] = first if turn[0] else 0, last + 1 if turn[1] < len(whose) else turn[1]
    return np.array(turns, np.int64).reshape(-1, 2)
