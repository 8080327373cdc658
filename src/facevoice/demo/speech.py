"""Synthesised babble that a speech detector accepts, and the lip movements that go with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter, sosfilt

from facevoice.voice.settings import SAMPLE_RATE

# The first three formants of a, e, i, o and u, in Hz.
_VOWELS = np.array(
    [[730, 1090, 2440], [530, 1840, 2480], [300, 2250, 3000], [570, 840, 2410], [320, 870, 2240]]
)
_BANDWIDTHS = np.array([80, 100, 140])
_BURST_SECONDS = 0.03
_GLIDE_STEP = 160
_ROOM_NOISE = 0.001


@dataclass(frozen=True)
class Voice:
    pitch: float
    """In Hz."""
    formant_scale: float
    """Above 1 for a short vocal tract."""


@dataclass(frozen=True)
class Syllable:
    start: float
    end: float
    vowels: tuple[int, int]
    """The formants glide from the first to the second."""
    stress: float
    """From 0 to 1: sets both the loudness and how far the lips open."""


def plan_speech(start: float, end: float, rng: np.random.Generator) -> list[Syllable]:
    """Fill a span of seconds with syllables, in a rhythm too uneven to match another by chance."""
    syllables: list[Syllable] = []
    vowels: list[int] = []
    while start + (length := rng.uniform(0.16, 0.3)) <= end:
        if len(vowels) < 2:
            # Every vowel comes up equally often, so that short clips of one voice sound alike.
            vowels += rng.permutation(len(_VOWELS)).tolist()
        glide = (vowels.pop(0), vowels.pop(0))
        syllables.append(Syllable(start, start + length, glide, rng.uniform(0.35, 1)))
        start += length + _BURST_SECONDS + rng.choice([0, 0, 0.03, 0.08])
    return syllables


def _envelope(progress: np.ndarray) -> np.ndarray:
    return np.sqrt(np.clip(4 * progress * (1 - progress), 0, None))


def _resonators(formants: np.ndarray) -> np.ndarray:
    """Second-order sections of unit gain at 0 Hz, one for each formant."""
    radius = np.exp(-np.pi * _BANDWIDTHS / SAMPLE_RATE)
    sections = np.zeros((*formants.shape, 6))
    sections[..., 3] = 1
    sections[..., 4] = -2 * radius * np.cos(2 * np.pi * formants / SAMPLE_RATE)
    sections[..., 5] = radius**2
    sections[..., 0] = sections[..., 3:].sum(axis=-1)
    return sections


def _voiced(syllable: Syllable, voice: Voice, rng: np.random.Generator) -> np.ndarray:
    progress = np.linspace(0, 1, round((syllable.end - syllable.start) * SAMPLE_RATE))
    pitch = voice.pitch * (1.06 - 0.12 * progress) * rng.normal(1, 0.01, len(progress))
    pulses = np.diff(np.floor(np.cumsum(pitch) / SAMPLE_RATE), prepend=-1)
    sound = lfilter([1, -1], np.poly([0.95, 0.95]), pulses)
    first, last = _VOWELS[list(syllable.vowels)] * voice.formant_scale
    filters = _resonators(first + (last - first) * progress[::_GLIDE_STEP, None])
    state = np.zeros((len(_BANDWIDTHS), 2))
    for step, sections in enumerate(filters):
        block = slice(step * _GLIDE_STEP, (step + 1) * _GLIDE_STEP)
        sound[block], state = sosfilt(sections, sound[block], zi=state)
    return 0.12 * syllable.stress * _envelope(progress) * sound / sound.std()


def room_noise(seconds: float, rng: np.random.Generator) -> np.ndarray:
    """The faint hiss of a recording in which nobody speaks."""
    return rng.normal(0, _ROOM_NOISE, round(seconds * SAMPLE_RATE)).astype(np.float32)


def add_speech(
    audio: np.ndarray, syllables: Sequence[Syllable], voice: Voice, rng: np.random.Generator
) -> None:
    """Mix spoken syllables into 16 kHz audio, in place."""
    for syllable in syllables:
        burst = rng.normal(0, 0.005, round(_BURST_SECONDS * SAMPLE_RATE))
        sound = np.concatenate([burst, _voiced(syllable, voice, rng)])
        first = round(syllable.start * SAMPLE_RATE) - len(burst)
        audio[first : first + len(sound)] += sound


def lip_opening(syllables: Sequence[Syllable], times: np.ndarray) -> np.ndarray:
    """How far the lips are open at each time, from 0 to 1: most for loud, open vowels."""
    opening = np.zeros(len(times))
    for syllable in syllables:
        progress = (times - syllable.start) / (syllable.end - syllable.start)
        first_formant = np.interp(progress, [0, 1], _VOWELS[list(syllable.vowels), 0])
        openness = 0.5 + 0.5 * first_formant / _VOWELS[:, 0].max()
        opening += syllable.stress * openness * _envelope(progress)
    return opening
