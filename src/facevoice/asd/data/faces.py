"""What the models see of a face track: its lips, its mouth and its crops, at any frame rate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from facevoice.face.geometry import CROP_SIZE, MOUTH_CORNERS

RATE = 25
"""Steps a second on the models' clock."""
LIP_POINTS = [*range(5, 12), *range(48, 68)]
"""The chin and the lips, as iBUG indices."""
_SIDE_TO_SIDE = [range(5, 12), range(48, 55), range(55, 60), range(60, 65), range(65, 68)]
MIRRORED_LIPS = [LIP_POINTS.index(point) for line in _SIDE_TO_SIDE for point in reversed(line)]
MOUTH_SHAPE = (12, 16)
_MOUTH_PIXEL = 0.056
"""The side of a mouth pixel, in distances between the eyes' outer corners."""
_ROUNDING = 0.05  # Steps by which a rounded timestamp may miss its step.
LONGEST_GAP = 0.25
"""Seconds between two frames up to which a face counts as seen in between."""


@dataclass(frozen=True)
class FaceTrack:
    times: np.ndarray
    """(frames,), seconds, rising."""
    lips: np.ndarray
    """(frames, 54): x and y of the lip points in the head's own axes; NaN without a mesh."""
    mouths: np.ndarray | None = None
    """(frames, 12, 16) uint8, upright."""
    crops: np.ndarray | None = None
    """(frames, 112, 112) uint8."""

    @classmethod
    def joined(cls, pieces: Sequence[FaceTrack], pixels: Collection[str]) -> FaceTrack:
        """The pieces end to end, with those of `mouths` and `crops` that `pixels` names."""
        names = ("times", "lips", *pixels)
        return cls(**{name: np.concatenate([vars(p)[name] for p in pieces]) for name in names})


def _head_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The base of the nose, and the line between the eyes, for points as complex numbers."""
    across = points[:, [42, 45]].mean(axis=1) - points[:, [36, 39]].mean(axis=1)
    return points[:, 31:36].mean(axis=1), np.where(across == 0, np.nan, 1.45 * across)


def _cut_mouths(points: np.ndarray, boxes: np.ndarray, crops: np.ndarray) -> np.ndarray:
    corner, sides = boxes[:, :2], np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
    _, across = _head_axes(points)
    centre = points[:, list(MOUTH_CORNERS)].mean(axis=1)
    # Without a mesh, look where the mouth of an upright face is.
    centre = np.where(np.isnan(centre), (corner + sides * (0.5, 0.75)) @ (1, 1j), centre)
    across = np.where(np.isnan(across), 0.6 * sides[:, 0], across)
    # Four samples a pixel, lest the teeth flicker.
    height, width = MOUTH_SHAPE
    rows, columns = np.indices((2 * height, 2 * width)) / 2 + 0.25
    patch = _MOUTH_PIXEL * (columns - width / 2 + 1j * (rows - height / 2 + 0.5))
    samples = np.empty((len(crops), *patch.shape), np.uint8)
    for frame, crop in enumerate(crops):
        at = centre[frame] + across[frame] * patch - complex(*corner[frame])
        zoom_x, zoom_y = CROP_SIZE / sides[frame]
        where = [at.imag * zoom_y - 0.5, at.real * zoom_x - 0.5]
        map_coordinates(crop, where, samples[frame], order=1, mode="nearest")
    return samples.reshape(-1, height, 2, width, 2).mean(axis=(2, 4)).round().astype(np.uint8)


def squares_around(boxes: np.ndarray) -> np.ndarray:
    """What `face.crops.grey_crop` shows of each box."""
    centre = (boxes[:, :2] + boxes[:, 2:]) / 2
    half = (boxes[:, 2:] - boxes[:, :2]).max(axis=1, keepdims=True) / 2
    return np.hstack([centre - half, centre + half])


def describe_face(
    times: np.ndarray,
    landmarks: np.ndarray,
    boxes: np.ndarray | None = None,
    crops: np.ndarray | None = None,
) -> FaceTrack:
    """Landmarks (frames, 68, 2) and boxes (frames, 4) are in pixels; each crop shows its box."""
    points = landmarks[..., 0].astype(float) + 1j * landmarks[..., 1]
    nose, across = _head_axes(points)
    with np.errstate(invalid="ignore"):
        lips = (points[:, LIP_POINTS] - nose[:, None]) / across[:, None]
    flat = np.ascontiguousarray(lips, np.complex64).view(np.float32)
    if boxes is None or crops is None:
        return FaceTrack(times, flat)
    return FaceTrack(times, flat, _cut_mouths(points, boxes, crops), crops)


def step_of_frame(times: np.ndarray, start: float | None = None) -> np.ndarray:
    """The last step at or before each frame. A later one would add to the look-ahead."""
    start = times[0] if start is None else start
    return np.floor((times - start) * RATE + _ROUNDING).astype(int)


def step_times(times: np.ndarray, start: float | None = None) -> np.ndarray:
    """The steps that span a track's frames. Step 0 is at `start`, or else at the first frame."""
    start = times[0] if start is None else start
    last = int(np.ceil((times[-1] - start) * RATE - _ROUNDING))
    return start + np.arange(step_of_frame(times[:1], start)[0], last + 1) / RATE


def resample(
    times: np.ndarray, values: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Frames' values at `steps`, as float32, and (steps, 1) with 1 where they were seen.

    A step in a long gap, or next to a frame with NaN, is zero and unseen.
    """
    before = np.clip(np.searchsorted(times, steps + 1e-4) - 1, 0, len(times) - 1)
    after = np.where(steps - times[before] > 1e-4, np.minimum(before + 1, len(times) - 1), before)
    gap = times[after] - times[before]
    share = np.clip((steps - times[before]) / np.maximum(gap, 1e-9), 0, 1).astype(np.float32)
    flat = values.reshape(len(values), -1)
    mixed = flat[before].astype(np.float32)
    between = np.flatnonzero(gap)
    mixed[between] += (flat[after[between]] - mixed[between]) * share[between, None]
    seen = (gap <= LONGEST_GAP) & np.isfinite(mixed.sum(axis=1))
    mixed[~seen] = 0
    return mixed.reshape(len(steps), *values.shape[1:]), seen[:, None].astype(np.float32)


def lip_opening(lips: np.ndarray) -> np.ndarray:
    """The gap between the inner lips, in distances between the eyes' outer corners."""
    heights = lips[:, 1::2]
    upper, lower = LIP_POINTS.index(61), LIP_POINTS.index(65)
    return (heights[:, lower : lower + 3] - heights[:, upper : upper + 3]).mean(axis=1)
