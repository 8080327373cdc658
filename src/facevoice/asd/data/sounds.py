"""What the models hear of a track's audio."""

import numpy as np

from facevoice.asd.models.sync import RATE
from facevoice.voice.mfcc import log_mel, mfcc
from facevoice.voice.settings import CVMC_MFCC, SAMPLE_RATE, MfccSettings

MFCC_RATE = 100
ROWS_PER_STEP = MFCC_RATE // RATE
MEL_BANDS = 20  # More would resolve the pitch, which tells of the speaker and not of the lips.
MEL_WIDTH = ROWS_PER_STEP * MEL_BANDS
MFCC_WIDTH = 13
MFCC_MARGIN = 1.5
"""Seconds of MFCCs before a track's first frame and after its last."""
SAMPLE_ROWS = 299
"""MFCC rows in a single sample's 3 s."""

# At the absolute level, so that no row depends on later audio.
_MEL = MfccSettings(mel_filters=MEL_BANDS, level="energy")
_MEL_FLOOR = np.float32(np.log(1e-11))


def _rows_span(rows: int) -> int:
    return (rows - 1) * _MEL.hop_samples + _MEL.window_samples


def track_mel(audio: np.ndarray, audio_start: float, steps: np.ndarray) -> np.ndarray:
    """(steps, 80): four log-mel rows centred on each step. Beyond the audio, its end is held."""
    hop, count = _MEL.hop_samples, ROWS_PER_STEP * len(steps)
    first = round((steps[0] - audio_start) * SAMPLE_RATE) - _rows_span(ROWS_PER_STEP) // 2
    missing = max(-(first // hop), 0)
    heard = audio[first + missing * hop : max(first + _rows_span(count), 0)]
    if not len(heard):
        return np.full((len(steps), MEL_WIDTH), _MEL_FLOOR)
    rows = np.maximum(log_mel(heard, SAMPLE_RATE, _MEL), _MEL_FLOOR)
    return rows.take(np.arange(count) - missing, axis=0, mode="clip").reshape(-1, MEL_WIDTH)


def track_mfcc(audio: np.ndarray, audio_start: float, steps: np.ndarray) -> np.ndarray:
    """CVMC's MFCCs over a track and its margins, with silence beyond the ends of the audio."""
    first = round((steps[0] - MFCC_MARGIN - audio_start) * SAMPLE_RATE)
    padded = np.zeros(_rows_span(ROWS_PER_STEP * len(steps) + SAMPLE_ROWS), np.float32)
    heard = audio[max(first, 0) : max(first + len(padded), 0)]
    padded[max(-first, 0) :][: len(heard)] = heard * 32768
    return mfcc(padded, SAMPLE_RATE, CVMC_MFCC)


def sample_starts(times: np.ndarray) -> np.ndarray:
    """For each frame, the first of the rows of `track_mfcc` that are centred on it."""
    return np.rint((times - times[0]) * MFCC_RATE).astype(int)


FEATURES = {"mel": track_mel, "mfcc": track_mfcc}
ROWS_PER_SECOND = {"mel": RATE, "mfcc": MFCC_RATE}
