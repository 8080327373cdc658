"""Videos with a known speaker, put together from GRID clips. The tests use these too."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.environments import DATA
from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.speech import speech_segments

GRID = DATA / "grid"
RATE, FRAMES, SECONDS = 25, 75, 3


@dataclass(frozen=True)
class Clip:
    frames: np.ndarray
    """(75, height, width, 3)."""
    audio: np.ndarray
    speech: tuple[float, float]
    """From the first word to the last: by GRID's alignment, or else by the speech detector."""


@lru_cache(maxsize=40)
def read_clip(path: Path, size: tuple[int, int] = (360, 288)) -> Clip:
    with Recording(path) as recording:
        audio = recording.sound().read(0, SECONDS * SAMPLE_RATE)
        frames = [
            np.asarray(ImageOps.pad(Image.fromarray(rgb), size, Image.Resampling.BILINEAR))
            for _, rgb in recording.frames()
        ]
    if (alignment := path.with_suffix(".align")).exists():
        lines = map(str.split, alignment.read_text().splitlines())
        spans = np.array([line[:2] for line in lines if line[2] != "sil"], float) / 25_000
    else:
        spans = speech_segments(audio) / SAMPLE_RATE
    padded = np.array(frames).take(range(FRAMES), axis=0, mode="clip")
    return Clip(padded, audio, (spans.min(), spans.max()))


def side_by_side(*clips: Clip) -> np.ndarray:
    return np.concatenate([clip.frames for clip in clips], axis=2)


def in_turn(one: Clip, other: Clip) -> tuple[np.ndarray, np.ndarray]:
    """Six seconds in which the left face speaks, then the right. The other waits, mouth shut."""

    def waiting(clip: Clip, resting: Sequence[int]) -> np.ndarray:
        return clip.frames[np.resize(resting, FRAMES)]

    left = np.concatenate([one.frames, waiting(one, [74, 73, 72, 71, 70, 71, 72, 73])])
    right = np.concatenate([waiting(other, [3, 2, 1, 0, 1, 2]), other.frames])
    return np.concatenate([left, right], axis=2), np.concatenate([one.audio, other.audio])


def write_video(
    path: Path, frames: np.ndarray, audio: np.ndarray | None, rate: float = RATE, repeats: int = 1
) -> Path:
    """`frames` are at 25 a second, and are repeated or skipped to make `rate`."""
    height, width = frames.shape[1:3]
    sample_rate = None if audio is None else SAMPLE_RATE
    with VideoWriter(path, width, height, rate=rate, sample_rate=sample_rate) as video:
        for time, frame in _at_rate(frames, rate, repeats):
            video.add_frame(frame, time)
        if audio is not None:
            video.add_audio(np.tile(audio, repeats))
    return path


def _at_rate(frames: np.ndarray, rate: float, repeats: int) -> Iterator[tuple[float, np.ndarray]]:
    for index in range(round(len(frames) * repeats * rate / RATE)):
        yield index / rate, frames[round(index / rate * RATE) % len(frames)]


def clips_of(people: Iterable[str]) -> dict[str, list[Path]]:
    return {
        person: sorted(path for path in (GRID / person).iterdir() if path.suffix != ".align")
        for person in people
    }
