"""What the models hear of a track's audio."""

from functools import cached_property
from math import ceil

import numpy as np

from facevoice.asd.data.faces import RATE
from facevoice.io.sound_models import SPEECH_ENCODER, Weights
from facevoice.voice import speech_encoder
from facevoice.voice.mfcc import log_mel, mfcc
from facevoice.voice.settings import CVMC_MFCC, SAMPLE_RATE, MfccSettings
from facevoice.voice.signal import at_standard_level
from facevoice.voice.speech import CHUNK, SpeechDetector

MFCC_RATE = 100
ROWS_PER_STEP = MFCC_RATE // RATE
MEL_BANDS = 20  # More would resolve the pitch, which tells of the speaker and not of the lips.
MEL_WIDTH = ROWS_PER_STEP * MEL_BANDS
MFCC_WIDTH = 13
MFCC_MARGIN = 1.5
"""Seconds of MFCCs before a track's first frame and after its last."""
SAMPLE_ROWS = 299
"""MFCC rows in a single sample's 3 s."""

WHISPER_WIDTH = speech_encoder.WIDTH + 1
"""The encoder's channels, and then the speech detector's probability."""
ROWS_PER_SECOND = {"mel": RATE, "mfcc": MFCC_RATE, "whisper": RATE}
STEP_SAMPLES = SAMPLE_RATE // RATE
_WHISPER_STEPS = 10 * RATE  # At a time: attention costs the square of this.

# At the absolute level, so that no row depends on later audio.
_MEL = MfccSettings(mel_filters=MEL_BANDS, level="energy")
_MEL_FLOOR = np.float32(np.log(1e-11))


def _rows_span(rows: int) -> int:
    return (rows - 1) * _MEL.hop_samples + _MEL.window_samples


def _cut(audio: np.ndarray, first: int, length: int) -> np.ndarray:
    """`length` samples from `first`, with silence beyond the ends of the audio."""
    padded = np.zeros(length, np.float32)
    heard = audio[max(first, 0) : max(first + length, 0)]
    padded[max(-first, 0) :][: len(heard)] = heard
    return padded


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
    padded = _cut(audio, first, _rows_span(ROWS_PER_STEP * len(steps) + SAMPLE_ROWS))
    return mfcc(padded * 32768, SAMPLE_RATE, CVMC_MFCC)


def sample_starts(times: np.ndarray) -> np.ndarray:
    """For each frame, the first of the rows of `track_mfcc` that are centred on it."""
    return np.rint((times - times[0]) * MFCC_RATE).astype(int)


def silence(feature: str, steps: np.ndarray) -> np.ndarray:
    """The rows of a muted track."""
    if feature == "whisper":
        return np.zeros((len(steps), WHISPER_WIDTH), np.float32)
    return SoundFeatures()(feature, np.zeros(0, np.float32), 0.0, steps)


class SoundFeatures:
    """Gives a track's `mel`, `mfcc` or `whisper` rows. Whisper is loaded on first use."""

    def __init__(self, speech_encoder: Weights | None = None) -> None:
        self._weights = speech_encoder

    @cached_property
    def _encoder(self) -> speech_encoder.SpeechEncoder:
        return speech_encoder.SpeechEncoder(self._weights or SPEECH_ENCODER.fetch())

    def __call__(
        self, feature: str, audio: np.ndarray, audio_start: float, steps: np.ndarray
    ) -> np.ndarray:
        compute = {"mel": track_mel, "mfcc": track_mfcc, "whisper": self._track_whisper}
        return compute[feature](audio, audio_start, steps)

    def _track_whisper(
        self, audio: np.ndarray, audio_start: float, steps: np.ndarray
    ) -> np.ndarray:
        """The mean of the encoder's two rows around each step, and the chance of speech."""
        first = round((steps[0] - audio_start) * SAMPLE_RATE) - STEP_SAMPLES // 4
        samples = _cut(audio, first, len(steps) * STEP_SAMPLES)
        rows = silence("whisper", steps)
        count = ceil(len(steps) / _WHISPER_STEPS)
        pieces = np.array_split(samples.reshape(len(steps), -1), count)
        for piece, encoded in zip(pieces, np.array_split(rows, count), strict=True):
            if piece.any():
                encoded[:, :-1] = self._encoder(piece.ravel()).reshape(len(piece), 2, -1).mean(1)
        chances = SpeechDetector().feed(at_standard_level(samples), last=True)
        rows[:, -1] = chances[(np.arange(len(steps)) * STEP_SAMPLES + STEP_SAMPLES // 2) // CHUNK]
        return rows
