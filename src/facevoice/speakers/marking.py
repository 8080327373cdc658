"""Boxes and track numbers, drawn on a frame."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facevoice.speakers.frames import SeenFace

_SPEAKING, _QUIET = (0, 200, 140), (215, 215, 215)


@lru_cache(maxsize=256)
def _label(text: str, size: int, colour: tuple[int, int, int]) -> np.ndarray:
    font = ImageFont.load_default(size)
    label = Image.new("RGB", (round(font.getlength(text)) + size, round(1.4 * size)), colour)
    ImageDraw.Draw(label).text((size / 2, label.height / 2), text, "black", font, "lm")
    return np.asarray(label)


def mark_faces(rgb: np.ndarray, faces: list[SeenFace]) -> None:
    """Draw in place. A speaker's box is green, thicker, and says so."""
    height, width, _ = rgb.shape
    for face in faces:
        left, top, right, bottom = (face.box * (width, height, width, height)).round().astype(int)
        colour = _SPEAKING if face.speaking else _QUIET
        line = max(min(width, height) // 360, 1) * (3 if face.speaking else 1)
        inside = rgb[top:bottom, left:right]
        inside[:line] = inside[-line:] = inside[:, :line] = inside[:, -line:] = colour
        text = f"{face.track} speaking" if face.speaking else str(face.track)
        label = _label(text, max(min(width, height) // 30, 14), colour)
        place = rgb[max(top - len(label), 0) :, left:][: len(label), : label.shape[1]]
        place[:] = label[: len(place), : place.shape[1]]
