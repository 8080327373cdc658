"""Telling whether two parts of one file's speech are one voice. Nothing of it is kept."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.faces import RATE
from facevoice.voice.voice_encoder import VoiceEncoder

_SHORTEST_PIECE, _USUAL_PIECE = RATE, 2 * RATE
_BATCH = 16
_MOST_PIECES = 16  # More would not change what a voice is taken to sound like.
# Nearly all speech by one person in one file is at least this alike, by the seconds compared.
_SAME_VOICE = {0.5: 0.56, 1: 0.64, 1.6: 0.69, 3: 0.76, 6: 0.82}
BENEFIT_OF_DOUBT = 0.05
"""How much less alike speech must be to count as a second voice, where none is known of."""


class Voice(NamedTuple):
    embedding: np.ndarray
    seconds: float

    @classmethod
    def pooled(cls, voices: "Sequence[Voice]") -> "Voice":
        total = np.sum([voice.embedding * voice.seconds for voice in voices], axis=0)
        length = max(float(np.linalg.norm(total)), 1e-9)
        return cls(total / length, sum(voice.seconds for voice in voices))

    def likeness(self, other: "Voice") -> float:
        """Their cosine, less the least that one voice has: below zero, they are two."""
        seconds = min(self.seconds, other.seconds)
        least = np.interp(seconds, [*_SAME_VOICE], [*_SAME_VOICE.values()])
        return float(self.embedding @ other.embedding - least)


def split_at_pauses(steps: np.ndarray) -> list[np.ndarray]:
    """Rising steps of speech, in pieces of one to three seconds that end at pauses if they can."""
    cuts = [0]
    for pause in (np.flatnonzero(np.diff(steps) > 1) + 1).tolist():
        if min(pause - cuts[-1], len(steps) - pause) >= _SHORTEST_PIECE:
            cuts.append(pause)
    phrases = [steps[begin:end] for begin, end in pairwise([*cuts, len(steps)])]
    counts = [max(round(len(phrase) / _USUAL_PIECE), 1) for phrase in phrases]
    return [piece for parts in map(np.array_split, phrases, counts) for piece in parts]


class Voices:
    """The voices in one recording, whose `audio` has a row of samples for each step."""

    def __init__(self, encoder: VoiceEncoder, audio: np.ndarray) -> None:
        self._encoder, self._audio = encoder, audio

    def of_each(self, pieces: Sequence[np.ndarray]) -> list[Voice]:
        voices: list[Voice] = []
        for first in range(0, len(pieces), _BATCH):
            batch = pieces[first : first + _BATCH]
            embeddings = self._encoder([self._audio[steps].ravel() for steps in batch])
            voices += map(Voice, embeddings, (len(steps) / RATE for steps in batch))
        return voices

    def of(self, steps: np.ndarray) -> Voice:
        pieces = split_at_pauses(steps)
        return Voice.pooled(self.of_each(pieces[:: 1 + len(pieces) // _MOST_PIECES]))

    def are_several(self, steps: np.ndarray) -> bool:
        """Whether this speech falls into two groups that sound like two people."""
        if len(pieces := split_at_pauses(steps)) < 2:
            return False
        from scipy.cluster.hierarchy import cut_tree, linkage

        voices = self.of_each(pieces)
        groups = cut_tree(linkage([voice.embedding for voice in voices], "ward"), 2).ravel()
        one, other = (
            Voice.pooled([voices[i] for i in np.flatnonzero(groups == g)]) for g in (0, 1)
        )
        return one.likeness(other) < -BENEFIT_OF_DOUBT
