"""Square, rotated crops of a frame, and the way back from them."""

from math import atan2, cos, sin
from typing import NamedTuple

import numba
import numpy as np

GREY_SIZE = 112
_LUMA = np.float32([0.299, 0.587, 0.114])
_IMAGE = numba.types.Array(numba.uint8, 3, "C", readonly=True)


@numba.njit(
    numba.void(_IMAGE, numba.float32[:, :, ::1], *[numba.float32] * 6),
    cache=True,
    fastmath=True,
    nogil=True,
)
def _sample(
    image: np.ndarray,
    out: np.ndarray,
    left: float,
    top: float,
    step_x: float,
    step_y: float,
    gain: float,
    offset: float,
) -> None:
    """Bilinear samples on a rotated grid whose first point is (left, top); black outside."""
    height, width, _ = image.shape
    pixels, one, size = image.reshape(-1), np.float32(1), out.shape[0]
    for row in range(size):
        for column in range(size):
            x = left + step_x * np.float32(column) - step_y * np.float32(row)
            y = top + step_y * np.float32(column) + step_x * np.float32(row)
            if not (0 <= x < width - 1 and 0 <= y < height - 1):
                out[row, column, 0] = out[row, column, 1] = out[row, column, 2] = offset
                continue
            whole_x, whole_y = np.int32(x), np.int32(y)
            right, down = x - np.float32(whole_x), y - np.float32(whole_y)
            for colour in range(3):
                # Unsigned indices spare numba its check for negative ones.
                at = np.uint64((whole_y * width + whole_x) * 3 + colour)
                below, beside = at + np.uint64(width * 3), np.uint64(3)
                upper = (one - right) * pixels[at] + right * pixels[at + beside]
                lower = (one - right) * pixels[below] + right * pixels[below + beside]
                out[row, column, colour] = ((one - down) * upper + down * lower) * gain + offset


class Square(NamedTuple):
    """A crop's centre and side in pixels, and its clockwise angle in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, box: np.ndarray, scale: float, eyes: np.ndarray | None = None) -> "Square":
        """The square on a box's longer side, turned so that the two `eyes` lie level."""
        x1, y1, x2, y2 = box.tolist()
        angle = 0.0 if eyes is None else atan2(eyes[1, 1] - eyes[0, 1], eyes[1, 0] - eyes[0, 0])
        return cls((x1 + x2) / 2, (y1 + y2) / 2, scale * max(x2 - x1, y2 - y1), angle)

    def _steps(self, size: int) -> tuple[float, float]:
        return self.side / size * cos(self.angle), self.side / size * sin(self.angle)

    def sample(self, rgb: np.ndarray, out: np.ndarray, gain: float = 1, offset: float = 0) -> None:
        """Fill (n, n, 3) float32 `out` with the crop's values times `gain` plus `offset`."""
        step_x, step_y = self._steps(len(out))
        reach = (len(out) - 1) / 2
        left, top = self.x - reach * (step_x - step_y), self.y - reach * (step_x + step_y)
        _sample(np.ascontiguousarray(rgb), out, left - 0.5, top - 0.5, step_x, step_y, gain, offset)

    def to_frame(self, points: np.ndarray, size: int) -> np.ndarray:
        """Take (..., 2) points from a crop of `size` pixels back to the frame."""
        step_x, step_y = self._steps(size)
        turn = np.array([[step_x, step_y], [-step_y, step_x]], np.float32)
        return (points - size / 2) @ turn + np.array([self.x, self.y], np.float32)


def look_of(rgb: np.ndarray, square: Square, size: int = 24) -> np.ndarray:
    """A tiny grey picture less its mean, flat: enough to tell that a face has changed."""
    grey = _grey(rgb, square, size)
    return grey - grey.mean()


def likeness(looks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The correlation of one or many looks with one or many others."""
    lengths = np.multiply.outer(np.linalg.norm(looks, axis=-1), np.linalg.norm(others, axis=-1))
    return looks @ others.T / np.maximum(lengths, 1e-9)


def _grey(rgb: np.ndarray, square: Square, size: int) -> np.ndarray:
    colour = np.empty((size, size, 3), np.float32)
    square.sample(rgb, colour, offset=0.5)
    return colour.reshape(-1, 3) @ _LUMA


def grey_crop(rgb: np.ndarray, box: np.ndarray, size: int = GREY_SIZE) -> np.ndarray:
    """The square on a box's longer side, as (size, size) uint8."""
    return _grey(rgb, Square.around(np.asarray(box), 1), size).astype(np.uint8).reshape(size, size)
