"""From decoded frames to pictures as a player shows them."""

from functools import lru_cache
from math import ceil
from typing import Any

import av
import numpy as np
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter

# Codes of ITU-T H.273. FFmpeg's scaler refuses frames with any others, which players show as if
# they had none.
_UNSPECIFIED = 2
_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}
_BT2020, _BT2020_CONSTANT_LUMINANCE = 9, 10
_AS_STORED = np.eye(2)
# Formats with a plane for each component, and half as many colours as pixels either way.
_SAMPLE_TYPES = {"yuv420p": "u1", "yuvj420p": "u1", "yuv420p10le": "<u2"}
_FEWEST_PIXELS = 400_000  # A smaller frame is converted whole as quickly as in parts.
_GRID = 64  # Parts of few sizes need few converters.


def _display_matrix(frame: av.VideoFrame) -> np.ndarray:
    """The 2x2 matrix that takes a stored pixel's (x, y), as a row, to where it is shown."""
    data = frame.side_data.get(Type.DISPLAYMATRIX)
    return (
        _AS_STORED if data is None else np.frombuffer(bytes(data), np.int32).reshape(3, 3)[:2, :2]
    )


def _as_displayed(pixels: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Quarter turns and mirrorings, as a view."""
    (x_to_x, x_to_y), (y_to_x, y_to_y) = matrix
    across, down = x_to_x, y_to_y
    if abs(x_to_y) > abs(x_to_x):
        pixels, across, down = pixels.swapaxes(0, 1), y_to_x, x_to_y
    return pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    kind = _SAMPLE_TYPES[frame.format.name]
    planes: tuple[Any, ...] = frame.planes  # Their types don't tell that they are buffers.
    return [np.frombuffer(p, kind).reshape(p.height, -1)[:, : p.width] for p in planes]


def _on_grid(part: slice, length: int) -> range:
    start, stop, _ = part.indices(length)
    start -= start % 2  # Two pixels share a colour.
    size = min(ceil((stop - start) / _GRID) * _GRID, length)
    first = min(start, length - size)
    return range(first, first + size)


def _within(part: slice, length: int, held: range) -> slice | None:
    start, stop, _ = part.indices(length)
    is_held = held.start <= start and stop <= held.stop
    return slice(start - held.start, stop - held.start) if is_held else None


class LazyPicture:
    """An upright frame that is sliced like an RGB array, and converts only what is asked for.

    A face is a small part of a large frame, and converting all of it costs as much as the mesh.
    """

    def __init__(self, frame: av.VideoFrame, matrix: np.ndarray, maker: PictureMaker) -> None:
        self._frame, self._maker = frame, maker
        self._planes = [_as_displayed(plane, matrix) for plane in _planes(frame)]
        self.shape: tuple[int, ...] = (*self._planes[0].shape, 3)
        self._converted: list[tuple[range, range, np.ndarray]] = []

    def __getitem__(self, part: tuple[slice, slice]) -> np.ndarray:
        """A rectangle, or with steps a coarse look at the whole frame."""
        (rows, columns), (height, width, _) = part, self.shape
        if rows.step:
            return self._to_rgb([plane[part] for plane in self._planes])
        for held_rows, held_columns, rgb in self._converted:
            down, across = _within(rows, height, held_rows), _within(columns, width, held_columns)
            if down and across:
                return rgb[down, across]
        y, x = _on_grid(rows, height), _on_grid(columns, width)
        planes = [
            plane[y.start // step : y.stop // step, x.start // step : x.stop // step]
            for plane, step in zip(self._planes, (1, 2, 2), strict=True)
        ]
        self._converted.append((y, x, self._to_rgb(planes)))
        return self[part]

    def _to_rgb(self, planes: list[np.ndarray]) -> np.ndarray:
        height, width = planes[0].shape
        part = av.VideoFrame(width, height, self._frame.format.name)
        part.colorspace, part.color_range = self._frame.colorspace, self._frame.color_range
        for target, source in zip(_planes(part), planes, strict=True):
            target[:] = source
        return self._maker.to_rgb(part, width)


class PictureMaker:
    """Converts the frames of one stream."""

    def __init__(self) -> None:
        self._reformatter_for = lru_cache(8)(lambda *size: VideoReformatter())
        self._rotation: int | None = None
        self._matrix = _AS_STORED

    def to_rgb(self, frame: av.VideoFrame, width: int) -> np.ndarray:
        reformatter = self._reformatter_for(width, frame.height)
        return reformatter.reformat(frame, width, frame.height, "rgb24", threads=1).to_ndarray()

    def picture(self, frame: av.VideoFrame, width: int) -> np.ndarray | LazyPicture:
        """The upright picture. `width` is the frame's with square pixels, before any turn."""
        # A frame whose side data was read lingers until garbage is collected, so few are asked.
        if frame.rotation != self._rotation:
            self._rotation, self._matrix = frame.rotation, _display_matrix(frame)
        if frame.colorspace == _BT2020_CONSTANT_LUMINANCE:
            frame.colorspace = _BT2020
        elif frame.colorspace not in _MATRICES:
            frame.colorspace = _UNSPECIFIED
        is_plain = frame.format.name in _SAMPLE_TYPES and width == frame.width
        is_even = width % 2 == frame.height % 2 == 0
        if is_plain and is_even and width * frame.height >= _FEWEST_PIXELS:
            return LazyPicture(frame, self._matrix, self)
        return np.ascontiguousarray(_as_displayed(self.to_rgb(frame, width), self._matrix))
