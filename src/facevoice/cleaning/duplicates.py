"""Catching one recording that is filed twice, as a copy or in another format.

It would leak across splits. Cheap fingerprints name the suspects; their waveforms and pictures
decide. Two takes of the same words by one person are not duplicates.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from facevoice.cleaning.reasons import Reason
from facevoice.corpus.clip import Clip
from facevoice.corpus.entries import Entry
from facevoice.corpus.shards import Shards
from facevoice.face.geometry import unit_pattern
from facevoice.voice.mfcc import log_mel
from facevoice.voice.settings import SAMPLE_RATE, MfccSettings

_BANDS = MfccSettings(mel_filters=16, low_hz=100, high_hz=3600)
_STEPS = 16
_SIZE = _BANDS.mel_filters * _STEPS
_SUSPECT, _SUSPECTS_EACH = 0.9, 2
_SAME_WAVE, _SAME_FACE_IN_VIDEO, _SAME_PHOTO = 0.9, 0.9, 0.995
_BLOCK = 512


def _first_speech(clip: Clip) -> np.ndarray:
    """The first excerpt's sound from its first word to its last, whoever speaks."""
    excerpt = next(excerpt for excerpt in clip.excerpts if len(excerpt.speech))
    return excerpt.audio[excerpt.speech[0, 0] : excerpt.speech[-1, 1]]


def _thumbnail(clip: Clip) -> np.ndarray:
    excerpt = next(excerpt for excerpt in clip.excerpts if excerpt.kept.any())
    return unit_pattern(excerpt.crops[excerpt.kept.argmax()].reshape(16, 7, 16, 7).mean((1, 3)))


def fingerprint(clip: Clip) -> np.ndarray:
    """A unit vector that re-encoding barely moves. Also sets the `digest` of what was decoded."""
    digest = sha256()
    for excerpt in clip.excerpts:
        digest.update(excerpt.audio.tobytes() + excerpt.landmarks.tobytes())
    clip.facts["digest"] = digest.hexdigest()
    if clip.facts["has_speech"]:
        loudness = np.exp(log_mel(_first_speech(clip), SAMPLE_RATE, _BANDS) / 4)
        # Steps of equal loudness, not of equal time, don't move with the silence around them.
        weight = np.cumsum((loudness**2).sum(axis=1))
        steps = np.zeros((_STEPS, _BANDS.mel_filters))
        np.add.at(
            steps, (weight / weight[-1] * _STEPS).astype(int).clip(0, _STEPS - 1), loudness**2
        )
        shape = np.sqrt(steps)
        return unit_pattern(shape - shape.mean(axis=0))
    if clip.facts["has_face"] and clip.facts["kind"] == "photo":
        return _thumbnail(clip)
    return np.zeros(_SIZE, np.float32)


def _wave_match(first: np.ndarray, second: np.ndarray) -> float:
    """The peak of the cross-correlation, with all bands of telephone speech weighed alike."""
    size = next_fast_len(len(first) + len(second), real=True)
    band = slice(size * 100 // SAMPLE_RATE, size * 3600 // SAMPLE_RATE)
    spectra = np.zeros((2, size // 2 + 1), np.complex64)
    for spectrum, audio in zip(spectra, (first, second), strict=True):
        part = rfft(audio, size)[band]
        part /= np.sqrt(np.abs(part) + 1e-12)
        spectrum[band] = part / max(np.linalg.norm(part), 1e-12)
    return float(np.abs(irfft(spectra[0] * spectra[1].conj(), size)).max() * size / 2)


def _same(first: Clip, second: Clip) -> bool:
    if not (first.facts["has_speech"] and second.facts["has_speech"]):
        return bool(first.fingerprint @ second.fingerprint > _SAME_PHOTO)
    if _wave_match(_first_speech(first), _first_speech(second)) < _SAME_WAVE:
        return False
    # Two cameras in one room share their sound, and show two people.
    both_seen = first.facts["has_face"] and second.facts["has_face"]
    return not both_seen or bool(_thumbnail(first) @ _thumbnail(second) > _SAME_FACE_IN_VIDEO)


def _suspects(prints: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each fingerprint with the earlier ones that are nearest to it, if they are near."""
    for start in range(0, len(prints), _BLOCK):
        block = prints[start : start + _BLOCK] @ prints[: start + _BLOCK].T
        for later, likeness in enumerate(block, start):
            near = np.flatnonzero(likeness[:later] > _SUSPECT)
            for earlier in near[np.argsort(-likeness[near], kind="stable")[:_SUSPECTS_EACH]]:
                yield int(earlier), later


def find_duplicates(shards: Shards, entries: Mapping[str, Entry]) -> dict[str, str]:
    """The clips to drop, each with its reason.

    One copy stays, the fullest, if all are one person's. None does if they are filed under two.
    """
    facts = shards.facts
    names = [name for name in entries if facts[name]["has_face"] or facts[name]["has_speech"]]
    by_digest: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_digest[facts[name]["digest"]].append(name)
    copies = {group[0]: group for group in by_digest.values()}
    distinct = list(copies)
    prints = np.array([shards.read(name, []).fingerprint for name in distinct])
    for earlier, later in _suspects(prints):
        first, second = distinct[earlier], distinct[later]
        if entries[first].path == entries[second].path:
            continue  # Two sides of one interview.
        if copies[first] is not copies[second] and _same(shards.read(first), shards.read(second)):
            merged = copies[first] + copies[second]
            copies |= dict.fromkeys(merged, merged)

    dropped = {}
    for group in {id(group): group for group in copies.values()}.values():
        group.sort(key=lambda n: (not facts[n]["has_face"], entries[n].person is None, n))
        if len({entries[name].person for name in group} - {None}) > 1:
            for name in group:
                other = next(n for n in group if entries[n].person != entries[name].person)
                dropped[name] = Reason.TWO_PEOPLE.because(f"same as {other}, remove the wrong one")
        else:
            dropped |= dict.fromkeys(group[1:], Reason.DUPLICATE.because(f"same as {group[0]}"))
    return dropped
