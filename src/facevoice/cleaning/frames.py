"""Thinning out frames that are given as arrays."""

from collections.abc import Callable, Iterable, Sized

import numpy as np
from numpy.typing import ArrayLike

from facevoice.errors import InputError
from facevoice.face.geometry import LUMA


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


def select_single_subject_frames[Frame](
    frames: Iterable[Frame], detect_fn: Callable[[Frame], Sized | int | None]
) -> list[Frame]:
    """The frames with exactly one face. `detect_fn` gives a frame's faces, or their number."""

    def count(faces: Sized | int | None) -> int | None:
        return len(faces) if isinstance(faces, Sized) else faces

    return [frame for frame in frames if count(detect_fn(frame)) == 1]
