"""Square, rotated crops of a frame, and the way back from them."""

from math import atan2, cos, sin
from typing import NamedTuple, Protocol

import numba
import numpy as np
from numpy.lib.stride_tricks import as_strided

from facevoice.face.geometry import CROP_SIZE, LUMA

_PAIRS = numba.types.Array(numba.uint64, 1, "A", readonly=True, aligned=False)
_SPARE = 3  # Pixels around a crop, which its outer samples blend with.


class Picture(Protocol):
    """An (h, w, 3) uint8 RGB array, or anything that gives parts of one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, part: tuple[slice, slice], /) -> np.ndarray: ...


def _around(middle: float, reach: float, length: int) -> slice:
    """The pixels within reach of the middle, or else the nearest few."""
    start = min(max(int(middle - reach) - _SPARE, 0), length - _SPARE)
    return slice(start, max(int(middle + reach) + _SPARE, start + _SPARE))


def _pairs(rgb: np.ndarray) -> np.ndarray:
    """Eight bytes from each byte on: one read fetches a pixel and its neighbour."""
    height, width, _ = rgb.shape
    flat = as_strided(rgb, [(height - 1) * rgb.strides[0] + 3 * width], [1])
    return np.ndarray(len(flat) - 7, "<u8", flat.data, strides=1)


@numba.njit(inline="always")
def _blend(pair: np.uint64, colour: int, right: np.float32) -> np.float32:
    first = np.float32(np.int32((pair >> np.uint64(8 * colour)) & np.uint64(255)))
    second = np.float32(np.int32((pair >> np.uint64(8 * colour + 24)) & np.uint64(255)))
    return first + right * (second - first)


@numba.njit(
    numba.void(_PAIRS, *[numba.int32] * 3, numba.float32[:, ::1], *[numba.float32] * 7),
    cache=True,
    fastmath=True,
    nogil=True,
)
def _sample(
    pairs: np.ndarray,
    width: int,
    height: int,
    row_bytes: int,
    out: np.ndarray,
    left: float,
    top: float,
    step_x: float,
    step_y: float,
    gain: float,
    gain_outside: float,
    offset: float,
) -> None:
    """Bilinear samples on a rotated grid whose first point is (left, top).

    Each row takes three passes, so that only the one that fetches pixels is not vectorised.
    """
    size, zero = len(out), np.float32(0)
    last_x, last_y = np.float32(width - 2.01), np.float32(height - 1.01)
    places = np.empty(size, np.uint32)
    right, down, gains = (
        np.empty(size, np.float32),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
    )
    upper, lower = np.empty(size, np.uint64), np.empty(size, np.uint64)
    for row in range(size):
        for column in range(size):
            x = left + step_x * np.float32(column) - step_y * np.float32(row)
            y = top + step_y * np.float32(column) + step_x * np.float32(row)
            inside = (x >= zero) & (x <= last_x) & (y >= zero) & (y <= last_y)
            gains[column] = gain if inside else gain_outside
            x, y = min(max(x, zero), last_x), min(max(y, zero), last_y)
            places[column] = np.int32(y) * row_bytes + 3 * np.int32(x)
            right[column], down[column] = x - np.floor(x), y - np.floor(y)
        for column in range(size):
            upper[column] = pairs[places[column]]
            lower[column] = pairs[np.uint32(places[column] + row_bytes)]
        line = out[row]
        for column in range(size):
            for colour in range(3):
                above = _blend(upper[column], colour, right[column])
                below = _blend(lower[column], colour, right[column])
                level = above + down[column] * (below - above)
                line[3 * column + colour] = level * gains[column] + offset


class Square(NamedTuple):
    """A crop's centre and side in pixels, and its clockwise angle in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, box: np.ndarray, scale: float, eyes: np.ndarray | None = None) -> Square:
        """The square on a box's longer side, turned so that the two `eyes` lie level."""
        x1, y1, x2, y2 = box.tolist()
        angle = 0.0 if eyes is None else atan2(eyes[1, 1] - eyes[0, 1], eyes[1, 0] - eyes[0, 0])
        return cls((x1 + x2) / 2, (y1 + y2) / 2, scale * max(x2 - x1, y2 - y1), angle)

    @classmethod
    def whole(cls, rgb: Picture, scale: float = 1) -> Square:
        """The square on a frame's longer side."""
        height, width = rgb.shape[:2]
        return cls(width / 2, height / 2, scale * max(width, height))

    def _steps(self, size: int) -> tuple[float, float]:
        return self.side / size * cos(self.angle), self.side / size * sin(self.angle)

    def sample(
        self,
        rgb: Picture,
        out: np.ndarray,
        gain: float = 1,
        offset: float = 0,
        repeat_edge: bool = False,
    ) -> None:
        """Fill (n, n, 3) float32 `out` with the crop's values times `gain` plus `offset`.

        Outside the frame it is black, unless the frame's edge is repeated.
        """
        if min(rgb.shape[:2]) < _SPARE:
            out[:] = offset
            return
        step_x, step_y = self._steps(len(out))
        half = (len(out) - 1) / 2
        reach = half * (abs(step_x) + abs(step_y))
        down, across = _around(self.y, reach, rgb.shape[0]), _around(self.x, reach, rgb.shape[1])
        part = rgb[down, across]
        if part.strides[1:] != (3, 1) or part.strides[0] < 0:
            part = np.ascontiguousarray(part)
        left = self.x - half * (step_x - step_y) - across.start - 0.5
        top = self.y - half * (step_x + step_y) - down.start - 0.5
        layout = part.shape[1], part.shape[0], part.strides[0]
        levels = gain, gain if repeat_edge else 0, offset
        rows = out.reshape(len(out), -1)
        _sample(_pairs(part), *layout, rows, left, top, step_x, step_y, *levels)

    def to_frame(self, points: np.ndarray, size: int) -> np.ndarray:
        """Take (..., 2) points from a crop of `size` pixels back to the frame."""
        step_x, step_y = self._steps(size)
        turn = np.array([[step_x, step_y], [-step_y, step_x]], np.float32)
        return (points - size / 2) @ turn + np.array([self.x, self.y], np.float32)


def grey_levels(rgb: Picture, square: Square, size: int) -> np.ndarray:
    """A crop's grey levels, flat."""
    colour = np.empty((size, size, 3), np.float32)
    square.sample(rgb, colour)
    return colour.reshape(-1, 3) @ LUMA


def grey_crop(rgb: Picture, box: np.ndarray, size: int = CROP_SIZE) -> np.ndarray:
    """The square on a box's longer side, as (size, size) uint8."""
    grey = grey_levels(rgb, Square.around(np.asarray(box), 1), size)
    return (grey + 0.5).astype(np.uint8).reshape(size, size)
