"""Judging every face of one recording, with all of its sound and the lag that they share."""

from collections.abc import Callable, Iterator
from itertools import compress
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from facevoice.asd.data.faces import RATE, FaceTrack, step_of_frame, step_times
from facevoice.asd.data.sounds import STEP_SAMPLES
from facevoice.asd.detector import Detector
from facevoice.asd.lag import (
    LAGS,
    WHOLE_TRACK,
    FaceCues,
    LagSearch,
    Posterior,
    Prior,
    SoundCues,
    commonest_lag,
    gather_evidence,
)
from facevoice.asd.models import sync
from facevoice.asd.models.sync_scorer import SyncScorer
from facevoice.asd.models.towers import FIXED_AHEAD

_SOUND_STEPS = 60 * RATE  # At a time, so that memory hardly grows with the length.
_SEEN_TOGETHER = RATE // 2
ReadSound = Callable[[int, int], np.ndarray]
"""Gives 16 kHz mono from one sample to another."""


class Judgement(NamedTuple):
    """A value for each frame of one face."""

    score: np.ndarray
    """From 0 to 1: it speaks now."""
    turn: np.ndarray
    """The chance that it is this face's turn, pauses included."""
    lag: np.ndarray
    """Seconds by which the sound is late."""


class _Observed(NamedTuple):
    face: FaceCues
    sound: SoundCues
    first_step: int
    steps_of_frames: np.ndarray

    def is_seen_with(self, other: "_Observed") -> bool:
        ends = (track.first_step + len(track.face.seen) for track in (self, other))
        shared_steps = min(ends) - max(self.first_step, other.first_step)
        return self is not other and self.sound is other.sound and shared_steps > _SEEN_TOGETHER

    def posterior(self, prior: Prior) -> Posterior:
        evidence = gather_evidence(self.face, self.sound, self.first_step, prior)
        return LagSearch(prior).run(evidence)


class WholeFile:
    """Call `hear`, then `see` for each track under that sound; again for further excerpts."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        scorer = detector.scorer
        self._sync = (
            scorer if isinstance(scorer, SyncScorer) and detector.look_ahead == inf else None
        )
        self._observed: list[_Observed] = []
        self._scores: list[np.ndarray] = []

    def hear(self, read: ReadSound, samples: int, start: float = 0.0) -> None:
        self._read, self._samples, self._start = read, samples, start
        if self._sync:
            pieces = zip(*self._sound_cues(self._sync), strict=True)
            self._sound = SoundCues(*map(np.concatenate, pieces))

    def _sound_cues(self, scorer: SyncScorer) -> Iterator[SoundCues]:
        total = max(ceil(self._samples / STEP_SAMPLES), 1)
        for begin in range(0, total, _SOUND_STEPS):
            first, end = max(begin - sync.MEMORY, 0), min(begin + _SOUND_STEPS + FIXED_AHEAD, total)
            audio = self._read(first * STEP_SAMPLES, end * STEP_SAMPLES)
            rows = self._detector.features("whisper", audio, 0.0, np.arange(end - first) / RATE)
            cues = scorer.sound_cues("whisper", rows)
            yield SoundCues(*(values[begin - first :][:_SOUND_STEPS] for values in cues))

    def see(self, face: FaceTrack) -> None:
        """Add a track, or a minute or two of a longer one. Only its cues are kept."""
        if not self._sync:
            audio = self._read(0, self._samples)
            self._scores.append(self._detector.score_face(face, audio, self._start))
            return
        cues = self._sync.face_cues(face, step_times(face.times, self._start))
        steps = step_of_frame(face.times, self._start)
        self._observed.append(_Observed(cues, self._sound, steps[0], steps - steps[0]))

    def judge(self) -> tuple[list[Judgement], float | None]:
        """A judgement for each call of `see`, and the file's commonest lag if it can be told."""
        if not self._sync:  # Other models take the sound to be in step.
            return [Judgement(score, score, np.zeros_like(score)) for score in self._scores], None
        # A short shot can't tell its own lag, so each track starts from what the others found.
        alone = [track.posterior(WHOLE_TRACK).seconds_by_lag() for track in self._observed]
        everyone, spoken = np.sum(alone, axis=0), [seconds.sum() for seconds in alone]
        judgements, seconds_by_lag = [], np.zeros(len(LAGS))
        for track, own in zip(self._observed, alone, strict=True):
            beside = sum(compress(spoken, map(track.is_seen_with, self._observed)))
            posterior = track.posterior(WHOLE_TRACK.given(everyone - own, beside))
            seconds_by_lag += posterior.seconds_by_lag()
            score = self._detector.calibrate(posterior.logits)
            by_step = score, posterior.turn.sum(axis=1), posterior.lag
            judgements.append(Judgement(*(x[track.steps_of_frames] for x in by_step)))
        return judgements, commonest_lag(seconds_by_lag)
