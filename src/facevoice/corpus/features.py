"""A cleaned clip's features."""

import numpy as np

from facevoice.corpus.clip import Clip
from facevoice.face.ratios import ratio_features
from facevoice.voice.mfcc import frame_times, mfcc
from facevoice.voice.settings import SAMPLE_RATE, MfccSettings
from facevoice.voice.speech import speech_mask

ARRAYS = ["audio", "speech", "windows", "time", "landmarks", "usable", "kept"]
_MOST_FRAMES = 128  # More would not move the median.


def face_features(clip: Clip) -> dict[str, np.ndarray]:
    """The kept frames' landmarks, and the median of each ratio.

    The median is over all usable frames: without the near-duplicates, blinks and wide-open
    mouths would be most of what is left.
    """
    faces = [excerpt for excerpt in clip.excerpts if excerpt.usable.any()]
    usable = np.concatenate([excerpt.landmarks[excerpt.usable] for excerpt in faces])
    sample = usable[np.linspace(0, len(usable) - 1, min(len(usable), _MOST_FRAMES)).astype(int)]
    ordered = np.sort(np.float32(ratio_features(sample)).T.copy())
    kept = np.concatenate([excerpt.landmarks[excerpt.kept] for excerpt in faces])
    return {
        "ratios": (ordered[:, (len(sample) - 1) // 2] + ordered[:, len(sample) // 2]) / 2,
        "face_time": np.concatenate([excerpt.time[excerpt.kept] for excerpt in faces]),
        "landmarks": kept.transpose(2, 1, 0).reshape(-1, len(kept)),
    }


def voice_features(clip: Clip, settings: MfccSettings) -> dict[str, np.ndarray]:
    """The MFCCs of each window, a row a column of the public table."""
    parts = []
    for window, excerpt in enumerate(s for s in clip.excerpts if len(s.windows)):
        for begin, end in excerpt.windows:
            rows = mfcc(excerpt.audio[begin:end], SAMPLE_RATE, settings)
            times = frame_times(len(rows)) + begin / SAMPLE_RATE
            number = np.full(len(rows), window, np.int32)
            parts.append((number, excerpt.start + times, speech_mask(excerpt.speech, times), rows))
    windows, time, speech, rows = map(np.concatenate, zip(*parts, strict=True))
    return {"window": windows, "voice_time": time, "speech": speech, "mfcc": rows.T}
