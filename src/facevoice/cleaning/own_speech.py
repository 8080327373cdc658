"""Keeping only the speech that the face on screen speaks."""

from pathlib import Path

import numpy as np

from facevoice.asd.detector import load_detector
from facevoice.corpus.clip import Excerpt
from facevoice.face.geometry import OUTER_EYE_CORNERS
from facevoice.speakers.verdict import Verdict, settle_doubts
from facevoice.voice.ranges import seconds_in, within
from facevoice.voice.settings import SAMPLE_RATE

_LAGS = (0.12, -0.12, 0.24, -0.24, 0.36)  # Calls and wireless microphones put sound out of step.
_LAG_SECONDS, _LAG_SHARE = 4.0, 0.25
_SMALLEST_EYE_DISTANCE = 16  # Pixels, below which the lips can't be read.
_FLATTEST_MOUTH = 0.02  # Contrast, as a share of brightness, below which the mouth is covered.


def _is_readable(excerpt: Excerpt) -> np.ndarray:
    left, right = excerpt.landmarks[:, list(OUTER_EYE_CORNERS)].transpose(1, 0, 2)
    mouths = excerpt.crops[:, 74:98:2, 40:72:2].astype(np.float32)
    uncovered = mouths.std(axis=(1, 2)) > _FLATTEST_MOUTH * (mouths.mean(axis=(1, 2)) + 8)
    return uncovered & (np.linalg.norm(right - left, axis=1) >= _SMALLEST_EYE_DISTANCE)


def _unbroken(excerpts: list[Excerpt]) -> list[list[Excerpt]]:
    """The excerpts, grouped where one goes straight on from another."""
    groups: list[list[Excerpt]] = []
    end = -1
    for excerpt in excerpts:
        if (first := round(excerpt.start * SAMPLE_RATE)) != end:
            groups.append([])
        groups[-1].append(excerpt)
        end = first + len(excerpt.audio)
    return groups


def _offsets(group: list[Excerpt]) -> np.ndarray:
    return np.cumsum([0, *(len(excerpt.audio) for excerpt in group[:-1])])


def _joined(group: list[Excerpt]) -> Excerpt:
    """One excerpt, so that a sentence is not judged by the scrap on one side of a seam."""
    whole = Excerpt(group[0].start)
    for name in ("audio", "time", "track", "box", "landmarks", "alone", "crops"):
        setattr(whole, name, np.concatenate([getattr(excerpt, name) for excerpt in group]))
    placed = list(zip(group, _offsets(group), strict=True))
    whole.speech = np.concatenate([excerpt.speech + offset for excerpt, offset in placed])
    whole.windows = np.concatenate([excerpt.windows + offset for excerpt, offset in placed])
    return whole


def _total(verdicts: list[Verdict]) -> list[float]:
    return sum((verdict.seconds() for verdict in verdicts), np.zeros(3)).tolist()


class SpeakerJudge:
    def __init__(self, model: Path | None) -> None:
        self._detector = load_detector(model)

    def verdict(self, excerpt: Excerpt, lag: float = 0.0) -> Verdict:
        scores, readable = np.full(len(excerpt.time), np.nan), _is_readable(excerpt)
        for track in np.unique(excerpt.track[excerpt.alone]) if len(excerpt.windows) else ():
            rows = np.flatnonzero((excerpt.track == track) & readable)
            scores[rows] = self._detector.score(
                excerpt.time[rows],
                excerpt.landmarks[rows],
                excerpt.audio,
                audio_start=excerpt.start - lag,
                boxes=excerpt.box[rows],
                crops=excerpt.crops[rows],
            )
        return Verdict.from_scores(excerpt, scores)

    def _in_step(self, excerpts: list[Excerpt]) -> tuple[float, list[Verdict]]:
        """Seconds by which the sound lags the picture, and the verdicts with that allowed for.

        Trying lags gives chance more tries, so one must explain much speech, and twice as much.
        """
        best = 0.0, [self.verdict(excerpt) for excerpt in excerpts]
        own, other, _ = _total(best[1])
        least = max(2 * own, _LAG_SECONDS, _LAG_SHARE * (own + other))
        for lag in _LAGS if least < own + other else ():
            verdicts = [self.verdict(excerpt, lag) for excerpt in excerpts]
            if (found := _total(verdicts)[0]) > least:
                best, least = (lag, verdicts), found
        return best

    def keep_own_speech(self, excerpts: list[Excerpt], least_seconds: float) -> dict[str, float]:
        """Cut all else out of the windows. Gives the columns that `clips.parquet` has for it."""
        groups = _unbroken(excerpts)
        joined = [_joined(group) for group in groups]
        lag, verdicts = self._in_step(joined)
        verdicts = settle_doubts(joined, verdicts)
        for group, verdict in zip(groups, verdicts, strict=True):
            turns = verdict.own_ranges()
            for excerpt, offset in zip(group, _offsets(group), strict=True):
                for window in excerpt.windows:
                    pieces = within(turns - offset, window)
                    spoken = sum(seconds_in(within(excerpt.speech, piece)) for piece in pieces)
                    excerpt.windows = pieces if spoken and spoken >= least_seconds else pieces[:0]
        _, other, unknown = _total(verdicts)
        return {"sound_lag": lag, "other_speech_seconds": other, "unjudged_speech_seconds": unknown}
