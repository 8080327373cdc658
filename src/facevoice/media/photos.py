"""Reading photos."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facevoice.io.resources import blame_the_machine
from facevoice.media.faults import Fault, UnusableFile

LARGEST_MEGAPIXELS = 128


def read_photo(path: Path) -> np.ndarray:
    """An upright (h, w, 3) uint8 picture. What is transparent becomes white."""
    try:
        with warnings.catch_warnings(action="ignore"):
            photo = Image.open(path, formats=["JPEG", "PNG", "BMP", "TIFF", "WEBP"])
        with photo:
            if photo.width * photo.height > LARGEST_MEGAPIXELS * 1e6:
                raise Image.DecompressionBombError
            upright = ImageOps.exif_transpose(photo)
    except Image.DecompressionBombError:
        detail = f"scale it to {LARGEST_MEGAPIXELS} megapixels"
        raise UnusableFile(path, Fault.TOO_LARGE, detail) from None
    except (OSError, SyntaxError, ValueError) as error:
        blame_the_machine(error)
        reason = Fault.TRUNCATED if "truncated" in str(error).lower() else Fault.UNREADABLE
        raise UnusableFile(path, reason, "check that it opens as a picture") from error
    if upright.mode.startswith("I;16"):  # Pillow would clip it to white.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    if upright.has_transparency_data:
        white = Image.new("RGBA", upright.size, "white")
        upright = Image.alpha_composite(white, upright.convert("RGBA"))
    return np.asarray(upright.convert("RGB"))
