"""Keeping only the speech that the face on screen speaks."""

from pathlib import Path

import numpy as np

from facevoice.asd.detector import load_detector
from facevoice.face.geometry import OUTER_EYE_CORNERS
from facevoice.media.shards import Stretch
from facevoice.media.speech_windows import seconds_in, within
from facevoice.media.verdict import Verdict, settle_doubts
from facevoice.voice.settings import SAMPLE_RATE

_LAGS = (0.12, -0.12, 0.24, -0.24, 0.36)  # Calls and wireless microphones put sound out of step.
_LAG_SECONDS, _LAG_SHARE = 4.0, 0.25
_SMALLEST_EYE_DISTANCE = 16  # Pixels, below which the lips can't be read.
_FLATTEST_MOUTH = 0.02  # Contrast, as a share of brightness, below which the mouth is covered.


def _is_readable(stretch: Stretch) -> np.ndarray:
    left, right = stretch.landmarks[:, list(OUTER_EYE_CORNERS)].transpose(1, 0, 2)
    mouths = stretch.crops[:, 74:98:2, 40:72:2].astype(np.float32)
    uncovered = mouths.std(axis=(1, 2)) > _FLATTEST_MOUTH * (mouths.mean(axis=(1, 2)) + 8)
    return uncovered & (np.linalg.norm(right - left, axis=1) >= _SMALLEST_EYE_DISTANCE)


def _unbroken(stretches: list[Stretch]) -> list[list[Stretch]]:
    """The stretches, grouped where one goes straight on from another."""
    groups: list[list[Stretch]] = []
    end = -1
    for stretch in stretches:
        if (first := round(stretch.start * SAMPLE_RATE)) != end:
            groups.append([])
        groups[-1].append(stretch)
        end = first + len(stretch.audio)
    return groups


def _offsets(group: list[Stretch]) -> np.ndarray:
    return np.cumsum([0, *(len(stretch.audio) for stretch in group[:-1])])


def _joined(group: list[Stretch]) -> Stretch:
    """One stretch, so that a sentence is not judged by the scrap on one side of a seam."""
    whole = Stretch(group[0].start)
    for name in ("audio", "time", "track", "box", "landmarks", "alone", "crops"):
        setattr(whole, name, np.concatenate([getattr(stretch, name) for stretch in group]))
    placed = list(zip(group, _offsets(group), strict=True))
    whole.speech = np.concatenate([stretch.speech + offset for stretch, offset in placed])
    whole.windows = np.concatenate([stretch.windows + offset for stretch, offset in placed])
    return whole


def _total(verdicts: list[Verdict]) -> list[float]:
    return sum((verdict.seconds() for verdict in verdicts), np.zeros(3)).tolist()


class SpeakerJudge:
    def __init__(self, model: Path | None) -> None:
        self._detector = load_detector(model)

    def verdict(self, stretch: Stretch, lag: float = 0.0) -> Verdict:
        scores, readable = np.full(len(stretch.time), np.nan), _is_readable(stretch)
        for track in np.unique(stretch.track[stretch.alone]) if len(stretch.windows) else ():
            rows = np.flatnonzero((stretch.track == track) & readable)
            scores[rows] = self._detector.score(
                stretch.time[rows],
                stretch.landmarks[rows],
                stretch.audio,
                audio_start=stretch.start - lag,
                boxes=stretch.box[rows],
                crops=stretch.crops[rows],
            )
        return Verdict.from_scores(stretch, scores)

    def _in_step(self, stretches: list[Stretch]) -> tuple[float, list[Verdict]]:
        """Seconds by which the sound lags the picture, and the verdicts with that allowed for.

        Trying lags gives chance more tries, so one must explain much speech, and twice as much.
        """
        best = 0.0, [self.verdict(stretch) for stretch in stretches]
        own, other, _ = _total(best[1])
        least = max(2 * own, _LAG_SECONDS, _LAG_SHARE * (own + other))
        for lag in _LAGS if least < own + other else ():
            verdicts = [self.verdict(stretch, lag) for stretch in stretches]
            if (found := _total(verdicts)[0]) > least:
                best, least = (lag, verdicts), found
        return best

    def keep_own_speech(self, stretches: list[Stretch], least_seconds: float) -> dict[str, float]:
        """Cut all else out of the windows. Gives the columns that `clips.parquet` has for it."""
        groups = _unbroken(stretches)
        joined = [_joined(group) for group in groups]
        lag, verdicts = self._in_step(joined)
        verdicts = settle_doubts(joined, verdicts)
        for group, verdict in zip(groups, verdicts, strict=True):
            turns = verdict.own_ranges()
            for stretch, offset in zip(group, _offsets(group), strict=True):
                for window in stretch.windows:
                    pieces = within(turns - offset, window)
                    spoken = sum(seconds_in(within(stretch.speech, piece)) for piece in pieces)
                    stretch.windows = pieces if spoken and spoken >= least_seconds else pieces[:0]
        _, other, unknown = _total(verdicts)
        return {"sound_lag": lag, "other_speech_seconds": other, "unjudged_speech_seconds": unknown}
