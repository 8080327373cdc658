"""Cheap summaries of clips that re-encoding barely moves, and the pairs that they make suspects."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from facevoice.corpus.clip import Clip, Excerpt
from facevoice.face.geometry import CROP_SIZE, unit_pattern
from facevoice.voice.settings import SAMPLE_RATE

# Sound is hashed as by Haitsma and Kalker (2002): a bit for each pair of neighbouring bands, which
# says whether their difference in level grows. Long frames make it deaf to where a cut falls.
_FRAME, _HOP, _STEPS_APART = 4096, 256, 6
_BAND_EDGES = np.round(np.geomspace(200, 3400, 32 + 2) * _FRAME / SAMPLE_RATE).astype(int)
_WINDOW = np.hanning(_FRAME).astype(np.float32)
_HASHES_AN_EXCERPT = 192
_SHARERS_OF_A_HASH = 8  # Each is paired with this many others, which keeps the work linear.
_SIDE = 16
_BLOCK = 512


class Fingerprint(NamedTuple):
    thumbnail: np.ndarray
    """The mean face as a unit vector, or zeros."""
    hashes: np.ndarray
    steps: np.ndarray
    """When each hash is heard in the source, in hops."""

    def packed(self) -> np.ndarray:
        """One array, which is how a clip stores it."""
        return np.concatenate([self.thumbnail.view(np.uint32), self.hashes, self.steps])

    @classmethod
    def unpacked(cls, packed: np.ndarray) -> Fingerprint:
        thumbnail, sound = np.split(packed, [_SIDE**2])
        return cls(thumbnail.view(np.float32), *np.split(sound, 2))


def thumbnail(crops: np.ndarray) -> np.ndarray:
    """The mean of some faces, small and as a unit vector."""
    cell = CROP_SIZE // _SIDE
    return unit_pattern(crops.mean(axis=0).reshape(_SIDE, cell, _SIDE, cell).mean(axis=(1, 3)))


def _within(ranges: np.ndarray, excerpt: Excerpt) -> np.ndarray:
    mask = np.zeros(len(excerpt.audio), bool)
    for start, end in ranges:
        mask[start:end] = True
    return mask


def kept_speech(excerpt: Excerpt) -> np.ndarray:
    """For each sample, whether it is speech that cleaning kept."""
    return _within(excerpt.speech, excerpt) & _within(excerpt.windows, excerpt)


def dropped_speech(excerpt: Excerpt) -> np.ndarray:
    """For each sample, whether it is speech that cleaning heard and did not keep."""
    return _within(excerpt.speech, excerpt) & ~_within(excerpt.windows, excerpt)


def _hashes(excerpt: Excerpt) -> np.ndarray:
    """(2, n): the surest hashes of the kept speech, and their steps."""
    steps = np.flatnonzero(kept_speech(excerpt)[::_HOP])
    padded = np.pad(excerpt.audio, (_FRAME + _STEPS_APART * _HOP) // 2)
    frames = sliding_window_view(padded, _FRAME)[::_HOP]
    power = np.abs(rfft(frames * _WINDOW)[:, : _BAND_EDGES[-1]]) ** 2
    levels = np.log(np.add.reduceat(power, _BAND_EDGES[:-1], axis=1) + 1e-9)
    slopes = np.diff(levels, axis=1)
    changes = slopes[steps + _STEPS_APART] - slopes[steps]
    surest = np.argsort(-np.abs(changes).min(axis=1), kind="stable")[:_HASHES_AN_EXCERPT]
    hashes = np.packbits(changes[surest] > 0, axis=1).view("<u4")[:, 0]
    first_step = round(excerpt.start * SAMPLE_RATE / _HOP)
    return np.stack([hashes, first_step + steps[surest]]).astype(np.uint32)


def take_fingerprint(clip: Clip) -> Fingerprint:
    face = np.zeros(_SIDE**2, np.float32)
    if clip.facts["has_face"] and clip.facts["kind"] != "landmarks":
        face = thumbnail(
            np.concatenate([e.crops[e.usable] for e in clip.excerpts if len(e.usable)])
        )
    sounds = [_hashes(excerpt) for excerpt in clip.excerpts if len(excerpt.windows)]
    return Fingerprint(face, *np.concatenate([np.empty((2, 0), np.uint32), *sounds], axis=1))


def sound_suspects(prints: Sequence[Fingerprint], most: int) -> Iterator[tuple[int, int, float]]:
    """Pairs that share hashes, with the seconds that take a time in the first to the second.

    Each clip names at most `most`: those with which it shares the most at one offset.
    """
    hashes = np.concatenate([found.hashes for found in prints])
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    steps = np.concatenate([found.steps for found in prints]).view(np.int32)[order]
    sizes = [len(found.hashes) for found in prints]
    clips = np.repeat(np.arange(len(prints), dtype=np.int32), sizes)[order]
    votes = []
    for apart in range(1, _SHARERS_OF_A_HASH + 1):
        shared = (hashes[apart:] == hashes[:-apart]) & (clips[apart:] != clips[:-apart])
        first = np.flatnonzero(shared)
        second = first + apart
        votes.append(np.stack([clips[first], clips[second], steps[second] - steps[first]], axis=1))
    offsets, counts = np.unique(np.concatenate(votes), axis=0, return_counts=True)
    named, seen = np.zeros(len(prints), int), set()
    for one, other, offset in offsets[np.argsort(-counts, kind="stable")].tolist():
        if (one, other) not in seen and min(named[one], named[other]) < most:
            seen.add((one, other))
            named[[one, other]] += 1
            yield one, other, offset * _HOP / SAMPLE_RATE


def face_suspects(
    prints: Sequence[Fingerprint], asking: list[int], among: list[int], least: float, most: int
) -> Iterator[tuple[int, int]]:
    """Each of `asking` with the `most` nearest of `among` whose faces correlate over `least`."""
    if not asking:
        return
    faces = np.array([prints[index].thumbnail for index in among])
    for start in range(0, len(asking), _BLOCK):
        block = asking[start : start + _BLOCK]
        likenesses = np.array([prints[index].thumbnail for index in block]) @ faces.T
        for index, likeness in zip(block, likenesses, strict=True):
            near = np.flatnonzero(likeness > least)
            nearest = near[np.argsort(-likeness[near], kind="stable")[: most + 1]]
            yield from ((index, among[place]) for place in nearest if among[place] != index)
