"""Scoring a track piece by piece as it grows, with the scores that the whole of it would get."""

import numpy as np

from facevoice.asd.data.faces import RATE, FaceTrack, step_of_frame, step_times
from facevoice.asd.detector import Detector
from facevoice.asd.lag import STREAM, LagSearch, gather_evidence
from facevoice.asd.models.sync_scorer import SyncScorer, steps_ahead


class GrowingTrack:
    """Remembers what `sync` believed of one track, so that only its last seconds are needed.

    `seconds_by_lag` is shared by a stream's tracks: each starts from it, and adds to it.
    """

    def __init__(self, start: float, seconds_by_lag: np.ndarray) -> None:
        self._start, self._seconds_by_lag = start, seconds_by_lag
        self._search = LagSearch(STREAM.given(seconds_by_lag))
        self._belief, self._next_step = self._search.first_belief, 0

    def score(
        self,
        detector: Detector,
        face: FaceTrack,
        frames: slice,
        audio: np.ndarray,
        audio_start: float,
    ) -> np.ndarray:
        """Scores of the next `frames` of `face`, which has their HISTORY and their look-ahead."""
        scorer = detector.scorer
        if not isinstance(scorer, SyncScorer):
            return detector.score_face(face, audio, audio_start)[frames]
        steps = step_times(face.times, self._start)
        first_step = round((steps[0] - self._start) * RATE)
        sound = scorer.sound_cues("mel", detector.features("mel", audio, audio_start, steps))
        evidence = gather_evidence(scorer.face_cues(face, steps), sound, 0, self._search.prior)

        resumed = max(self._next_step, first_step)
        evidence = evidence.since(resumed - first_step)
        beliefs = self._search.forward(evidence, self._belief)
        posterior = self._search.posterior(evidence, beliefs, steps_ahead(detector.look_ahead))
        wanted = (step_of_frame(face.times[frames], self._start) - resumed).clip(min=0)
        # The last step is not settled, since the next frame may fall on it too.
        if settled := int(wanted[-1]):
            self._belief, self._next_step = beliefs[settled - 1], resumed + settled
            self._seconds_by_lag += posterior.until(settled).seconds_by_lag()
        return detector.calibrate(posterior.logits[wanted])
