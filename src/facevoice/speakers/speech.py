"""One recording's speech, step by step: where it is, where it overlaps, and how it sounds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.sounds import STEP_SAMPLES
from facevoice.io.sound_models import Weights
from facevoice.speakers.lips import Lips
from facevoice.speakers.voices import Encoder, ReadSound, Voices, voices_in, windows_of
from facevoice.voice.overlap import overlap_chances
from facevoice.voice.ranges import runs_of
from facevoice.voice.segmentation import Segmentation
from facevoice.voice.voice_encoder import VoiceEncoder

_OVERLAPS = 0.5


class VoiceModels(NamedTuple):
    encoder: Encoder
    overlap: Callable[[ReadSound, int, np.ndarray], np.ndarray]

    @classmethod
    def load(cls, voice_encoder: Weights, segmentation: Weights) -> VoiceModels:
        overlap = partial(overlap_chances, Segmentation(segmentation))
        return cls(VoiceEncoder(voice_encoder), overlap)


def heard_steps(ranges: np.ndarray, steps: int) -> np.ndarray:
    """Whether anyone speaks at each step, given the speech as (n, 2) samples."""
    heard = np.zeros(steps, bool)
    for begin, end in np.round(ranges / STEP_SAMPLES).astype(int):
        heard[begin:end] = True
    return heard


@dataclass(frozen=True)
class Speech:
    heard: np.ndarray
    """Whether anyone speaks at each step."""
    overlap: np.ndarray
    """The chance at each step that two do."""
    windows: list[np.ndarray]
    """The steps of each window of one voice."""
    read: ReadSound
    encoder: Encoder

    @classmethod
    def of(
        cls, heard: np.ndarray, read: ReadSound, models: VoiceModels, lips: Iterable[Lips] = ()
    ) -> Speech:
        """Windows end where any of the `lips` begin or cease to speak."""
        changes = [edge for own in lips for edge in own.first + runs_of(own.turn > 0.5).ravel()]
        overlap, middles = np.zeros(len(heard)), (np.flatnonzero(heard) + 0.5) * STEP_SAMPLES
        overlap[heard] = models.overlap(read, len(heard) * STEP_SAMPLES, middles)
        windows = windows_of(np.flatnonzero(heard & (overlap < _OVERLAPS)), np.array(changes))
        return cls(heard, overlap, windows, read, models.encoder)

    @cached_property
    def voices(self) -> Voices:
        """A row for each window. It costs more than all else here, so it waits to be asked for."""
        if not self.windows:
            return Voices(np.empty((0, 0)), np.empty(0), np.empty(0))
        return voices_in(self.windows, self.read, self.encoder)

    @property
    def in_a_window(self) -> np.ndarray:
        """Whether the voice at each step is known."""
        known = np.zeros(len(self.heard), bool)
        for steps in self.windows:
            known[steps] = True
        return known

    def by_window(self, values: np.ndarray) -> np.ndarray:
        """The mean in each window of a value for each step."""
        return np.array([values[steps].mean() for steps in self.windows])
