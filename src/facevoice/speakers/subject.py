"""Telling whether the tracks of one video show one face.

Small pictures of its own tracks are compared, and nothing is kept. This recognises nobody.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from facevoice.corpus.clip import Excerpt
from facevoice.face.geometry import CROP_SIZE, has_mesh, unit_pattern

_VIEWS = 12
# Once a cut is seen to change the face, tracks must be very alike to count as one face. Until
# then, more is put down to a turn of the head or a change of light.
_ALIKE_AFTER_CUT, _ALIKE = 0.74, 0.55
_CUT_S = 0.25
_MAIN_SHARE = 0.8


def _view(excerpt: Excerpt, row: int) -> np.ndarray:
    """The face from brows to mouth, set level by its eyes, less its shading."""
    from scipy.ndimage import gaussian_filter, map_coordinates

    box = excerpt.box[row]
    points = (excerpt.landmarks[row] - (box[:2] + box[2:]) / 2) / max(box[2:] - box[:2])
    left, right = ((points + 0.5) * CROP_SIZE - 0.5)[36:48].reshape(2, 6, 2).mean(axis=1) @ [1, 1j]
    down, across = np.meshgrid(np.linspace(-0.5, 1.3, 32), np.linspace(-0.85, 0.85, 32))
    at = (left + right) / 2 + (right - left) * (across + 1j * down)
    smooth = gaussian_filter(excerpt.crops[row].astype(np.float32), 0.8)
    bright = np.log(map_coordinates(smooth, [at.imag, at.real], order=1, mode="nearest") + 8)
    return unit_pattern(bright - gaussian_filter(bright, 1.5))


def _likeness(rows: list[list[tuple[Excerpt, int]]]) -> np.ndarray:
    """For each pair of tracks, the correlation of their two most alike views."""
    picks = [np.unique(np.linspace(0, len(own) - 1, _VIEWS).astype(int)) for own in rows]
    views = np.array([_view(*own[i]) for own, some in zip(rows, picks, strict=True) for i in some])
    starts = np.cumsum([0, *map(len, picks[:-1])])
    return np.maximum.reduceat(np.maximum.reduceat(views @ views.T, starts), starts, axis=1)


def subject_tracks(excerpts: list[Excerpt]) -> list[int]:
    """The tracks of the face that has most frames to itself; none if no one face does."""
    rows: dict[int, list[tuple[Excerpt, int]]] = defaultdict(list)
    seen = []
    for excerpt in excerpts:
        for row in np.flatnonzero(excerpt.alone & has_mesh(excerpt.landmarks)).tolist():
            rows[int(excerpt.track[row])].append((excerpt, row))
            seen.append((excerpt.time[row], int(excerpt.track[row])))
    if not rows:  # Profiles can't be compared, so they pass for one face.
        return [int(track) for excerpt in excerpts for track in np.unique(excerpt.track)]
    if len(tracks := list(rows)) == 1:
        return tracks
    from scipy.sparse.csgraph import connected_components

    likeness = _likeness(list(rows.values()))
    face_changes = any(
        likeness[tracks.index(old), tracks.index(new)] < _ALIKE_AFTER_CUT
        for (before, old), (after, new) in pairwise(seen)
        if old != new and after - before < _CUT_S and min(len(rows[old]), len(rows[new])) > _VIEWS
    )
    faces = connected_components(likeness > (_ALIKE_AFTER_CUT if face_changes else _ALIKE))[1]
    frames = np.bincount(faces, [len(own) for own in rows.values()])
    if frames.max() < _MAIN_SHARE * frames.sum():
        return []
    return [track for track, face in zip(tracks, faces, strict=True) if face == frames.argmax()]
