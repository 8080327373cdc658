"""Keeping only the speech that the face on screen speaks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevoice.asd.detector import THRESHOLD, load_detector
from facevoice.asd.faces import LONGEST_GAP
from facevoice.face.geometry import OUTER_EYE_CORNERS
from facevoice.media.shards import Stretch
from facevoice.media.speech_windows import within
from facevoice.voice.settings import SAMPLE_RATE

_STEP = SAMPLE_RATE // 25
_NEIGHBOURS = 20  # Steps each way, within one run of speech, that share in a step's verdict.
_SHORTEST_RUN = 8
_LAGS = (0.12, -0.12, 0.24, -0.24, 0.36)  # Calls and wireless microphones put sound out of step.
_LAG_SECONDS, _LAG_SHARE = 4.0, 0.25
_SMALLEST_EYE_DISTANCE = 16  # Pixels, below which the lips can't be read.
_FLATTEST_MOUTH = 0.02  # Contrast, as a share of brightness, below which the mouth is covered.


class Verdict(NamedTuple):
    """Who speaks in each 40 ms of a stretch's window."""

    own: np.ndarray
    other: np.ndarray
    unknown: np.ndarray

    def seconds(self) -> np.ndarray:
        return np.sum(self, axis=1) * _STEP / SAMPLE_RATE


def _runs(mask: np.ndarray) -> np.ndarray:
    """The (start, end) of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _is_readable(stretch: Stretch) -> np.ndarray:
    left, right = stretch.landmarks[:, list(OUTER_EYE_CORNERS)].transpose(1, 0, 2)
    mouths = stretch.crops[:, 74:98:2, 40:72:2].astype(np.float32)
    uncovered = mouths.std(axis=(1, 2)) > _FLATTEST_MOUTH * (mouths.mean(axis=(1, 2)) + 8)
    return uncovered & (np.linalg.norm(right - left, axis=1) >= _SMALLEST_EYE_DISTANCE)


class SpeakerJudge:
    def __init__(self, model: Path | None) -> None:
        self._detector = load_detector(model)

    def scores(self, stretch: Stretch, lag: float = 0.0) -> np.ndarray:
        """How sure it is that each row's face is speaking; NaN where that can't be told."""
        scores = np.full(len(stretch.time), np.nan)
        if not len(stretch.windows):
            return scores
        for track in np.unique(stretch.track[stretch.alone]):
            rows = np.flatnonzero((stretch.track == track) & _is_readable(stretch))
            scores[rows] = self._detector.score(
                stretch.time[rows],
                stretch.landmarks[rows],
                stretch.audio,
                audio_start=stretch.start - lag,
                boxes=stretch.box[rows],
                crops=stretch.crops[rows],
            )
        return scores

    def in_step(
        self, stretches: list[Stretch], verdicts: list[Verdict]
    ) -> tuple[float, list[Verdict]]:
        """Seconds by which the sound lags the picture, and the verdicts with that allowed for.

        Trying lags gives chance more tries, so one must explain much speech, and twice as much.
        """
        own, other, _ = total_seconds(verdicts)
        best, least = (0.0, verdicts), max(2 * own, _LAG_SECONDS, _LAG_SHARE * (own + other))
        for lag in _LAGS if least < own + other else ():
            shifted = [judge_speech(stretch, self.scores(stretch, lag)) for stretch in stretches]
            if (found := total_seconds(shifted)[0]) > least:
                best, least = (lag, shifted), found
        return best


def total_seconds(verdicts: list[Verdict]) -> list[float]:
    """The seconds of own speech, of others', and of unknown."""
    return sum((verdict.seconds() for verdict in verdicts), np.zeros(3)).tolist()


def judge_speech(stretch: Stretch, scores: np.ndarray) -> Verdict:
    """The scores of the subject's frames, smoothed within each run of speech."""
    steps = np.arange(-(-len(stretch.audio) // _STEP))
    own, heard = np.zeros((2, len(steps)), bool)
    for window in stretch.windows:
        for begin, end in np.round(within(stretch.speech, window) / _STEP).astype(int):
            heard[begin:end] = True
    rows = stretch.alone & ~np.isnan(scores)
    if not rows.any():
        return Verdict(own, own, heard)

    times, seen_at = stretch.start + (steps + 0.5) * _STEP / SAMPLE_RATE, stretch.time[rows]
    gaps = np.abs(
        times - seen_at[np.interp(times, seen_at, np.arange(len(seen_at))).round().astype(int)]
    )
    known, level = heard & (gaps <= LONGEST_GAP / 2), np.interp(times, seen_at, scores[rows])
    for begin, end in _runs(known):
        near = np.abs(np.subtract.outer(steps[begin:end], steps[begin:end])) <= _NEIGHBOURS
        own[begin:end] = near @ level[begin:end] >= THRESHOLD * near.sum(axis=1)
    for begin, end in _runs(own):
        own[begin:end] = end - begin >= _SHORTEST_RUN
    return Verdict(own, known & ~own, heard & ~known)


def own_windows(stretch: Stretch, verdict: Verdict) -> np.ndarray:
    """What is left of the window without anyone else's speech, as sample ranges."""
    foreign = verdict.other | verdict.unknown
    pieces = [run for run in _runs(~foreign) if verdict.own[slice(*run)].any()]
    for piece in pieces:
        # The pause beside someone else's turn may hold its faint first or last sound.
        first, last = piece[0] + np.flatnonzero(verdict.own[slice(*piece)])[[0, -1]]
        piece[:] = first if piece[0] else 0, last + 1 if piece[1] < len(foreign) else piece[1]
    return within(np.array(pieces, np.int64).reshape(-1, 2) * _STEP, stretch.windows[0])
