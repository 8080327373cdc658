"""Finding faces in a frame."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevoice.face.crops import Square
from facevoice.face.geometry import overlap
from facevoice.face.network import INPUT_SIZE, CropNetwork
from facevoice.io.face_models import DETECTOR

_CELLS = 48
_ANCHORS = (np.indices((_CELLS, _CELLS))[::-1].reshape(2, -1).T + 0.5) * INPUT_SIZE / _CELLS
_SAME_FACE = 0.3


class Detection(NamedTuple):
    box: np.ndarray
    """(x1, y1, x2, y2) in pixels."""
    eyes: np.ndarray
    """(2, 2): the image-left eye, then the image-right one."""
    score: float


class FaceDetector:
    def __init__(self, models: Path) -> None:
        self._network = CropNetwork(models / DETECTOR, black=-1)

    def __call__(self, rgb: np.ndarray) -> list[Detection]:
        """The faces in an (h, w, 3) uint8 frame, likeliest first."""
        height, width = rgb.shape[:2]
        whole = Square(width / 2, height / 2, max(width, height))
        values, logits = self._network(rgb, whole)
        found = np.flatnonzero(logits.ravel() >= 0)
        scores = 1 / (1 + np.exp(-logits.ravel()[found]))
        pairs, anchors = values.reshape(-1, 8, 2)[found], _ANCHORS[found]
        centres, halves = pairs[:, 0] + anchors, pairs[:, 1] / 2
        points = [centres - halves, centres + halves, pairs[:, 2] + anchors, pairs[:, 3] + anchors]
        rows = whole.to_frame(np.stack(points, axis=1), INPUT_SIZE).reshape(-1, 8)

        detections = []
        while len(scores):
            best = scores.argmax()
            same = overlap(rows[best, :4], rows[:, :4]) > _SAME_FACE
            same[best] = True
            mean = np.average(rows[same], axis=0, weights=scores[same])
            detections.append(Detection(mean[:4], mean[4:].reshape(2, 2), float(scores[best])))
            rows, scores = rows[~same], scores[~same]
        return detections
