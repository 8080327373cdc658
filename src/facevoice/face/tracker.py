"""Following faces from frame to frame. Tracks are numbered, never identified."""

from dataclasses import dataclass
from itertools import count
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facevoice.face.detector import FaceDetector
from facevoice.face.geometry import overlap
from facevoice.face.mesh import FaceMesh, Mesh

_SEARCH_EVERY_S, _URGENT_SEARCH_EVERY_S = 1.0, 0.1
_LONGEST_OCCLUSION_S = 1.0
_SAME_PLACE = 0.3
_SAME_LOOK = 0.8  # Within a shot of GRID, over 0.9; across cuts to someone else, about 0.5.
_CUT = 12.0  # Median change in grey level between frames; a moving subject leaves most as it was.


class Face(NamedTuple):
    track: int
    box: np.ndarray
    """(x1, y1, x2, y2) in pixels."""
    landmarks: np.ndarray
    """(68, 2) in pixels."""


@dataclass
class _Track:
    number: int
    mesh: Mesh
    seen: float


class FaceTracker:
    """Finds faces now and then, and follows each with the cheaper mesh in between."""

    def __init__(self, models: Path) -> None:
        self._detector, self._mesh = FaceDetector(models), FaceMesh(models)
        self.reset()

    def reset(self) -> None:
        """Start on another recording."""
        self._numbers = count()
        self._tracks: list[_Track] = []
        self._searched = self._time = -inf
        self._glimpse: np.ndarray | None = None

    def update(self, rgb: np.ndarray, time: float) -> list[Face]:
        """The faces in the next frame, (h, w, 3) uint8 at `time` seconds."""
        rgb = np.ascontiguousarray(rgb)
        if self._is_cut(rgb) or not 0 <= time - self._time <= _LONGEST_OCCLUSION_S:
            self._tracks, self._searched = [], -inf
        self._tracks = [t for t in self._tracks if time - t.seen <= _LONGEST_OCCLUSION_S]

        visible: list[_Track] = []
        for track in [t for t in self._tracks if t.seen == self._time]:
            mesh = self._mesh(rgb, track.mesh.next_crop())
            if mesh and _looks_like(mesh, track) and not _in_same_place(mesh.box, visible, 0.5):
                track.mesh, track.seen = mesh, time
                visible.append(track)
            else:
                self._searched = -inf

        settled = visible and len(visible) == len(self._tracks)
        if time - self._searched >= (_SEARCH_EVERY_S if settled else _URGENT_SEARCH_EVERY_S):
            self._search(rgb, time, visible)
        self._time = time
        return [
            Face(t.number, t.mesh.box, t.mesh.landmarks)
            for t in sorted(visible, key=lambda t: t.number)
        ]

    def _search(self, rgb: np.ndarray, time: float, visible: list[_Track]) -> None:
        self._searched = time
        for detection in sorted(self._detector(rgb), key=lambda found: found.box[0]):
            if _in_same_place(detection.box, visible):
                continue
            mesh = self._mesh.from_detection(rgb, detection)
            if not mesh or _in_same_place(mesh.box, visible):
                continue
            # The mesh follows on across a cut to someone else; the track must not.
            hidden = [t for t in self._tracks if t.seen < self._time]
            just_lost = [t for t in self._tracks if t.seen == self._time and _looks_like(mesh, t)]
            track = _in_same_place(mesh.box, hidden + just_lost)
            if track is None:
                track = _Track(next(self._numbers), mesh, time)
                self._tracks.append(track)
            track.mesh, track.seen = mesh, time
            visible.append(track)

    def _is_cut(self, rgb: np.ndarray) -> bool:
        step = max(1, max(rgb.shape) // 32)
        before, now = self._glimpse, rgb[::step, ::step].astype(np.int16)
        self._glimpse = now
        if before is None or before.shape != now.shape:
            return True
        return bool(np.count_nonzero(np.abs(now - before) > _CUT) > now.size / 2)


def _looks_like(mesh: Mesh, track: _Track) -> bool:
    return bool(mesh.look @ track.mesh.look > _SAME_LOOK)


def _in_same_place(
    box: np.ndarray, tracks: list[_Track], least: float = _SAME_PLACE
) -> _Track | None:
    best = max(tracks, key=lambda track: float(overlap(box, track.mesh.box)), default=None)
    return best if best and overlap(box, best.mesh.box) > least else None
