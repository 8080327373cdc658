"""How a face and its clothes look in one file, to tell which of the file's tracks are one person.

These are coarse colours and a blurred pattern. They are never stored, and recognise nobody.
"""

from collections import defaultdict
from math import inf

import numpy as np
from scipy.ndimage import gaussian_filter

from facevoice.face.crops import Picture, Square, grey_levels
from facevoice.face.geometry import EYES, MOUTH, has_mesh, unit_pattern
from facevoice.face.pose import head_pose
from facevoice.face.tracker import Face

_FIRST_INTERVAL, _MOST_VIEWS = 0.25, 12
_REGIONS = {
    "skin": (0.22, -0.35, 0.2),
    "hair": (0.3, -0.68, -0.5),
    "collar": (0.3, 0.65, 1.2),
    "clothes": (0.8, 0.85, 1.5),
}
"""Half the width, the top and the bottom, in face heights from the middle of the face."""
_IN_ONE_LIGHT = {
    "skin": (0.06, 1.0),
    "hair": (0.11, 1.0),
    "collar": (0.19, 0.5),
    "clothes": (0.16, 1.0),
    "pattern": (0.26, 1.5),
}
"""For each cue, the distance at which one person and two are equally likely, and its weight."""
_IN_ANY_LIGHT = {"pattern": (0.2, 1.5), "hair against skin": (0.08, 1.0)}
"""The same for the cues that outlast a change of light or of camera."""
_MOST_EVIDENCE = 1.0  # No one cue decides, since a hand or a caption may be in its way.
_ACROSS, _DOWN = np.linspace(0, 1, 16), np.linspace(0, 1, 12)
_QUANTILES = [0.1, 0.3, 0.5, 0.7, 0.9]
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]]).T
_BLACK = 24  # Grey levels of noise, added so that dark colours stay calm.
_CHROMA_WEIGHT = 4
_PATTERN_SIZE, _PATTERN_SIDE = 24, 1.7  # In pixels, and in distances from the eyes to the mouth.
_SMALLEST_PATTERN = 45  # A face's height in pixels, below which its pattern is mostly blur.
_WIDEST_TURN = 25.0  # Degrees of yaw or pitch, beyond which patterns can't be compared.


def _pixels(rgb: Picture, box: np.ndarray, region: str) -> np.ndarray | None:
    """A grid of a region's pixels, unless most of it is out of the frame."""
    reach, top, bottom = _REGIONS[region]
    (middle_x, middle_y), height = (box[:2] + box[2:]) / 2, box[3] - box[1]
    x = middle_x + height * reach * (2 * _ACROSS - 1)
    y = middle_y + height * (top + (bottom - top) * _DOWN)
    x, y = (
        x[(x >= 0) & (x < rgb.shape[1])].astype(int),
        y[(y >= 0) & (y < rgb.shape[0])].astype(int),
    )
    if len(x) * len(y) < len(_ACROSS) * len(_DOWN) / 2:
        return None
    return rgb[y[0] : y[-1] + 1, x[0] : x[-1] + 1][y[:, None] - y[0], x - x[0]].reshape(-1, 3)


def _colours(pixels: np.ndarray) -> np.ndarray:
    """Quantiles of log brightness and of chroma."""
    luma, chroma = np.hsplit(pixels @ _TO_YCBCR, [1])
    colours = np.hstack([np.log(luma + _BLACK), _CHROMA_WEIGHT * chroma / (luma + 2 * _BLACK)])
    return np.quantile(colours, _QUANTILES, axis=0)


def _upright_face(rgb: Picture, landmarks: np.ndarray) -> np.ndarray | None:
    """A nearly frontal face from brows to chin, in grey."""
    if not has_mesh(landmarks) or np.abs(head_pose(landmarks[None])[0, :2]).max() > _WIDEST_TURN:
        return None
    eyes, mouth = (complex(*landmarks[part].mean(axis=0)) for part in (EYES, MOUTH))
    down = mouth - eyes
    middle = eyes + 0.4 * down
    square = Square(middle.real, middle.imag, _PATTERN_SIDE * abs(down), float(np.angle(down / 1j)))
    fine = grey_levels(rgb, square, 2 * _PATTERN_SIZE)
    return fine.reshape(_PATTERN_SIZE, 2, _PATTERN_SIZE, 2).mean(axis=(1, 3))


def _pattern(grey: np.ndarray) -> np.ndarray:
    """The face less its shading."""
    bright = np.log(gaussian_filter(grey, 0.5) + 8)
    return unit_pattern(bright - gaussian_filter(bright, 1.5))


class Appearance:
    """Up to a dozen views, spread evenly over one track however long it gets.

    Most files have one track, so the views are described only once they are compared.
    """

    def __init__(self) -> None:
        self._views: list[dict[str, np.ndarray | None]] = []
        self._interval, self._last = _FIRST_INTERVAL, -inf
        self._cues: dict[str, np.ndarray] | None = None

    def see(self, rgb: Picture, time: float, face: Face) -> None:
        if time - self._last < self._interval:
            return
        if len(self._views) == _MOST_VIEWS:
            self._views, self._interval = self._views[::2], 2 * self._interval
        is_large = face.box[3] - face.box[1] >= _SMALLEST_PATTERN
        view = {region: _pixels(rgb, face.box, region) for region in _REGIONS}
        view["pattern"] = _upright_face(rgb, face.landmarks) if is_large else None
        self._views.append(view)
        self._last, self._cues = time, None

    @property
    def cues(self) -> dict[str, np.ndarray]:
        """Each region's median colours, and all patterns. What was never seen is left out."""
        if self._cues is None:
            seen = defaultdict(list)
            for view in self._views:
                for name, values in view.items():
                    if values is not None:
                        seen[name].append((_pattern if name == "pattern" else _colours)(values))
            self._cues = {
                name: np.array(rows) if name == "pattern" else np.median(rows, axis=0)
                for name, rows in seen.items()
            }
            if "hair" in seen and "skin" in seen:
                skin = np.median(self._cues["skin"], axis=0)
                self._cues["hair against skin"] = self._cues["hair"] - skin
        return self._cues

    def likeness(self, other: Appearance) -> float:
        """From -1 to 1. Above zero, the two look like one person."""
        distances = {}
        for name in self.cues.keys() & other.cues.keys():
            one, two = self.cues[name], other.cues[name]
            distance = 1 - (one @ two.T).max() if name == "pattern" else np.abs(one - two).mean()
            distances[name] = max(float(distance), 1e-6)
        in_any_light = _evidence(distances, _IN_ANY_LIGHT) if "pattern" in distances else -1.0
        return max(_evidence(distances, _IN_ONE_LIGHT), in_any_light)


def _evidence(distances: dict[str, float], cues: dict[str, tuple[float, float]]) -> float:
    """The weighted mean log ratio of each cue's bound to its distance."""
    known = [(*cues[name], distances[name]) for name in cues if name in distances]
    if not known:
        return 0.0
    bounds, weights, apart = np.transpose(known)
    log_ratios = np.log(bounds / apart).clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)
    return float(log_ratios @ weights / weights.sum())
