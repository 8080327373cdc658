"""The cleaning steps, on arrays."""

from collections.abc import Callable, Iterable, Sized
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from facevoice.errors import InputError
from facevoice.face.geometry import LUMA
from facevoice.voice.signal import as_mono, frame_levels, frame_samples, standard_gain

Frame = TypeVar("Frame")
_AUDIBLE_RMS, _AUDIBLE_SHARE = 0.01, 0.2


def difference_hashes(pictures: np.ndarray) -> np.ndarray:
    """The 64-bit dHash of each of (n, h, w) grey pictures."""

    def averaging(length: int, cells: int) -> np.ndarray:
        edges = np.linspace(0, length, cells + 1)
        return np.diff((edges - np.arange(length)[:, None]).clip(0, 1)).astype(np.float32)

    _, height, width = pictures.shape
    small = averaging(height, 8).T @ pictures.astype(np.float32) @ averaging(width, 9)
    # The margin keeps rounding from deciding the bits of a flat area.
    rising = np.diff(small) > 1e-4 * np.abs(small[..., 1:])
    return np.packbits(rising.reshape(-1, 64), axis=1).view(np.uint64).ravel()


def _grey(frame: ArrayLike) -> np.ndarray:
    pixels = np.asarray(frame)
    if pixels.ndim not in (2, 3) or not pixels.size or pixels.shape[2:] > (4,):
        raise InputError(f"A frame must be (h, w) or (h, w, channels), not {pixels.shape}.")
    step = max(1, min(pixels.shape[:2]) // 128)  # Plenty for a 9x8 average.
    pixels = np.atleast_3d(pixels[::step, ::step])
    return pixels[..., :3] @ LUMA if pixels.shape[2] >= 3 else pixels[..., 0]


def first_of_each(hashes: Iterable[int], max_distance: int) -> np.ndarray:
    """A mask of the hashes that differ in over `max_distance` bits from all kept before them."""
    values = np.fromiter(hashes, np.uint64)
    keep = np.ones(len(values), bool)
    for index, value in enumerate(values):
        if keep[index]:
            keep[index + 1 :] &= np.bitwise_count(values[index + 1 :] ^ value) > max_distance
    return keep


def deduplicate_frames(frames: Iterable[ArrayLike], max_distance: int = 5) -> list[ArrayLike]:
    """The frames of one recording, less those whose dHash is near that of an earlier one."""
    frames = list(frames)
    keep = first_of_each((difference_hashes(_grey(f)[None])[0] for f in frames), max_distance)
    return [frame for frame, kept in zip(frames, keep, strict=True) if kept]


def select_single_subject_frames(
    frames: Iterable[Frame], detect_fn: Callable[[Frame], Sized | int | None]
) -> list[Frame]:
    """The frames with exactly one face. `detect_fn` gives a frame's faces, or their number."""

    def count(faces: Sized | int | None) -> int | None:
        return len(faces) if isinstance(faces, Sized) else faces

    return [frame for frame in frames if count(detect_fn(frame)) == 1]


def sounding_span(levels: np.ndarray, top_db: float) -> tuple[int, int]:
    """The first frame within `top_db` of the loudest, and the one after the last."""
    loud = np.flatnonzero(levels > levels.max(initial=0) * 10 ** (-top_db / 20))
    return (int(loud[0]), int(loud[-1]) + 1) if len(loud) else (0, 0)


def trim_silence(audio: ArrayLike, sample_rate: int, top_db: float = 30.0) -> np.ndarray:
    """The audio less its leading and trailing 20 ms frames `top_db` below the loudest."""
    samples = as_mono(audio, sample_rate)
    first, last = sounding_span(frame_levels(samples, sample_rate), top_db)
    return samples[first * frame_samples(sample_rate) : last * frame_samples(sample_rate)]


def normalise_level(audio: ArrayLike, sample_rate: int) -> np.ndarray:
    """The audio with its loudest passages at an RMS of 0.2. Silence stays silence."""
    samples = as_mono(audio, sample_rate).astype(np.float32)
    return samples * np.float32(standard_gain(frame_levels(samples, sample_rate)))


def is_audible(levels: np.ndarray) -> bool:
    return bool(len(levels) and np.mean(levels > _AUDIBLE_RMS) >= _AUDIBLE_SHARE)


def has_sufficient_speech_energy(clip: ArrayLike, sample_rate: int) -> bool:
    """Whether a fifth of the clip's 20 ms frames have an RMS above 0.01 of full scale.

    It judges the level as given: pass quiet recordings through `normalise_level` first.
    """
    samples = as_mono(clip, sample_rate)
    full_scale = 1 if samples.dtype.kind == "f" else 2.0 ** (8 * samples.itemsize - 1)
    return is_audible(frame_levels(samples, sample_rate) / full_scale)


def fixed_duration_clip(
    clip: ArrayLike, sample_rate: int, start_s: float = 0.0, duration_s: float = 10.0
) -> np.ndarray:
    """`duration_s` seconds from `start_s`, with zeros after the clip's end."""
    samples = as_mono(clip, sample_rate)
    if not (0 <= start_s < np.inf and 0 < duration_s < np.inf):
        raise InputError(
            f"start_s must be 0 or more and duration_s above 0, not {start_s} and {duration_s}."
        )
    length = round(duration_s * sample_rate)
    window = samples[round(start_s * sample_rate) :][:length]
    return np.pad(window, (0, length - len(window)))
