"""Joining the tracks of one file into people. The file is compared only with itself."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from facevoice.face.geometry import overlap
from facevoice.speakers.appearance import Appearance
from facevoice.speakers.lips import Lips
from facevoice.speakers.speech import Speech
from facevoice.speakers.voices import SHORTEST_WINDOW

BACKGROUND_SHARE = 1 / 3
"""Of the largest face's height. Smaller ones are only the background, unless they speak."""
_MOST_COMPARED = 8  # Of a person's tracks, the longest.
_SAME_PLACE, _SAME_PLACE_SECONDS = 0.3, 10.0  # Intersection over union, and the gap in between.
_SAME_PERSON = 0.15
# What each of these adds to the likeness of two tracks' appearance.
_BARELY_SEEN = 0.5  # A moment's blurred view is poor evidence that someone new has come.
_IN_SAME_PLACE = 0.15  # Any close-up is in the middle.
_IN_SAME_SEAT = 0.4  # In company, one has a seat.
_VOICE_WEIGHT, _MOST_FROM_VOICE, _NEUTRAL_SIMILARITY = 5.0, 0.7, 0.7
_SURE_SUPPORT = 0.6
_GLIMPSE_SECONDS, _BARELY_SEEN_SECONDS = 0.5, 1.0
_STILL = 0.003  # Lips in a photo shake by up to this, in distances between the eyes' corners.


class Bystander(StrEnum):
    """Why a face that never speaks is not counted among the file's people."""

    STILL = "a still picture"
    BACKGROUND = "in the background"
    GLIMPSE = "only glimpsed"


@dataclass
class Track:
    times: np.ndarray
    boxes: np.ndarray
    appearance: Appearance
    motion: float = np.nan
    """See `lip_motion`."""
    lips: Lips | None = None
    has_company: bool = False
    """Whether other faces are mostly in view too."""

    @cached_property
    def seconds(self) -> float:
        return float(np.diff(self.times).clip(max=_GLIMPSE_SECONDS).sum())

    def is_seen_with(self, other: Track) -> bool:
        is_apart = self.times[-1] < other.times[0] or other.times[-1] < self.times[0]
        return not is_apart and bool(np.isin(self.times, other.times).any())

    def takes_place_of(self, other: Track) -> bool:
        """Whether it begins where the other was last seen, not long before."""
        last = np.searchsorted(other.times, self.times[0]) - 1
        is_recent = last >= 0 and self.times[0] - other.times[last] <= _SAME_PLACE_SECONDS
        return bool(is_recent and overlap(self.boxes[0], other.boxes[last]) > _SAME_PLACE)


def lip_motion(lips: np.ndarray) -> float:
    """How far the points of a `FaceTrack`'s lips stray. NaN if there is no mesh to tell."""
    meshed = lips[np.isfinite(lips).all(axis=1)]
    return float(meshed.std(axis=0).mean()) if len(meshed) > 1 else np.nan


def _voices_of(tracks: Mapping[int, Track], speech: Speech) -> dict[int, np.ndarray]:
    """The windows of speech that are surely each track's."""
    starts = np.array([steps[0] for steps in speech.windows])
    windows = {}
    for number, track in tracks.items():
        if track.lips is not None:
            first, support = track.lips.first, track.lips.support
            windows[number] = np.array(
                [
                    window
                    for window in range(*starts.searchsorted([first, first + len(support)]))
                    if (steps := speech.windows[window] - first)[-1] < len(support)
                    and support[steps].mean() > _SURE_SUPPORT
                ],
                int,
            )
    return windows


class PeopleFinder:
    """Takes tracks one at a time, and gives each to the person it is most like, or to a new one."""

    def __init__(self, speech: Speech | None = None) -> None:
        self._speech = speech
        self._tracks: list[list[Track]] = []
        self._windows: list[np.ndarray] = []

    def add(self, track: Track, windows: np.ndarray | None = None, benefit: float = 0.0) -> int:
        """The person's number. `windows` are those of the speech that the track speaks."""
        windows = np.empty(0, int) if windows is None else windows
        likeness = [self._likeness(track, windows, person) for person in range(len(self._tracks))]
        if max(likeness, default=-np.inf) + benefit <= _SAME_PERSON:
            self._tracks.append([track])
            self._windows.append(windows)
            return len(self._tracks) - 1
        person = int(np.argmax(likeness))
        self._tracks[person].append(track)
        self._windows[person] = np.append(self._windows[person], windows)
        return person

    def _likeness(self, track: Track, windows: np.ndarray, person: int) -> float:
        own = self._tracks[person]
        if any(map(track.is_seen_with, own)):
            return -np.inf
        looks = [track.appearance.likeness(other.appearance) for other in own[:_MOST_COMPARED]]
        likeness = (max(looks) + np.mean(looks)) / 2
        if any(track.takes_place_of(other) or other.takes_place_of(track) for other in own):
            likeness += _IN_SAME_SEAT if track.has_company else _IN_SAME_PLACE
        if self._speech and len(windows) and len(self._windows[person]):
            both = self._speech.voices.pooled([windows, self._windows[person]])
            by_voice = _VOICE_WEIGHT * (both.similarity(both)[0, 1] - _NEUTRAL_SIMILARITY)
            likeness += np.clip(by_voice, -_MOST_FROM_VOICE, _MOST_FROM_VOICE)
        return float(likeness)


@dataclass(frozen=True)
class People:
    of_track: dict[int, int]
    """Each track's person. People are numbered as they appear, and bystanders after them."""
    bystanders: dict[int, Bystander]


def _surroundings(tracks: Mapping[int, Track]) -> tuple[set[int], set[int]]:
    """The tracks that are mostly seen beside another face, and those beside a far larger one."""
    times = np.concatenate([track.times for track in tracks.values()])
    heights = {number: track.boxes[:, 3] - track.boxes[:, 1] for number, track in tracks.items()}
    frames, frame_of_row, faces = np.unique(times, return_inverse=True, return_counts=True)
    largest = np.zeros(len(frames))
    np.maximum.at(largest, frame_of_row, np.concatenate(list(heights.values())))
    in_company, in_background = set(), set()
    for number, track in tracks.items():
        own = frames.searchsorted(track.times)
        if np.median(faces[own]) > 1:
            in_company.add(number)
        if np.median(heights[number] / largest[own]) < BACKGROUND_SHARE:
            in_background.add(number)
    return in_company, in_background


def _as_bystander(own: list[Track], is_background: bool) -> Bystander | None:
    if sum(track.lips.sure_steps for track in own if track.lips) >= SHORTEST_WINDOW:
        return None
    if sum(track.seconds for track in own) < _GLIMPSE_SECONDS:
        return Bystander.GLIMPSE
    if all(track.motion < _STILL for track in own if track.seconds):
        return Bystander.STILL
    return Bystander.BACKGROUND if is_background else None


def find_people(tracks: Mapping[int, Track], speech: Speech | None = None) -> People:
    """Two faces that are seen at once are never one person."""
    if not tracks:
        return People({}, {})
    windows = _voices_of(tracks, speech) if speech else {}
    in_company, background = _surroundings(tracks)
    finder, groups = PeopleFinder(speech), defaultdict(list)
    # Long tracks show best what someone looks like, so they go first.
    for number in sorted(tracks, key=lambda number: -tracks[number].seconds):
        track = replace(tracks[number], has_company=number in in_company)
        benefit = _BARELY_SEEN if track.seconds < _BARELY_SEEN_SECONDS else 0.0
        groups[finder.add(track, windows.get(number), benefit)].append(number)

    found = [
        (_as_bystander([tracks[n] for n in group], background.issuperset(group)), group)
        for group in groups.values()
    ]
    found.sort(key=lambda each: (each[0] is not None, min(each[1])))
    return People(
        {number: person for person, (_, group) in enumerate(found) for number in group},
        {person: why for person, (why, _) in enumerate(found) if why},
    )
