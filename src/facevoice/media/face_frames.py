"""Tracking the faces in a stretch, and choosing the frames that describe its person."""

from collections.abc import Iterable

import numpy as np

from facevoice.face.crops import grey_crop
from facevoice.face.pose import yaw_and_pitch
from facevoice.face.ratios import has_nose
from facevoice.face.tracker import FaceTracker
from facevoice.media.cleaning import difference_hashes, first_of_each
from facevoice.media.entries import Region
from facevoice.media.reasons import Reason
from facevoice.media.settings import MediaSettings
from facevoice.media.shards import Stretch
from facevoice.media.subject import subject_tracks

_MOSTLY_ALONE = 0.5
_SHORTEST_NOSE = 0.05  # Of the face's size; real noses are about a third.
_STILL = 12  # Grey levels by which compression alone can change a still picture.


def region_box(region: Region, width: int, height: int) -> np.ndarray:
    """A region as (x1, y1, x2, y2) in whole pixels, at least one each way."""
    edges = np.multiply(region, [width, height] * 2)
    return np.concatenate([np.floor(edges[:2]), np.ceil(edges[2:])]).astype(int)


class FaceFinder:
    """Fills in the faces of one recording's stretches, and notes what its frames were like."""

    def __init__(self, tracker: FaceTracker, region: Region | None) -> None:
        tracker.reset()
        self._tracker, self._region = tracker, region
        self._first: np.ndarray | None = None
        self.frames = 0
        self.size: tuple[int, int] | tuple[None, None] = None, None
        """The upright frame's width and height."""
        self.moves = False
        """Whether the picture was seen to change."""

    def fill(self, stretch: Stretch, frames: Iterable[tuple[float, np.ndarray]]) -> None:
        rows: list[tuple[float, int, np.ndarray, np.ndarray, bool]] = []
        crops = []
        corner = np.zeros(2, np.float32)
        for time, rgb in frames:
            self.frames += 1
            self.size = rgb.shape[1], rgb.shape[0]
            if self._region:
                x1, y1, x2, y2 = region_box(self._region, *self.size)
                rgb, corner[:] = np.ascontiguousarray(rgb[y1:y2, x1:x2]), (x1, y1)
            self.moves = self.moves or self._has_changed(rgb)
            found = self._tracker.update(rgb, time)
            rows += [(time, *face, len(found) == 1) for face in found]
            crops += [grey_crop(rgb, face.box) for face in found]
        if rows:
            columns = map(np.array, zip(*rows, strict=True))
            stretch.time, stretch.track, box, landmarks, stretch.alone = columns
            stretch.box, stretch.landmarks = box + np.tile(corner, 2), landmarks + corner
            stretch.crops = np.stack(crops)

    def _has_changed(self, rgb: np.ndarray) -> bool:
        now = rgb[::4, ::4, 1].astype(np.int16)
        first = self._first = now if self._first is None else self._first
        return now.shape != first.shape or bool(np.abs(now - first).max() > _STILL)


def _joined(stretches: list[Stretch], array: str) -> np.ndarray:
    return np.concatenate([getattr(stretch, array) for stretch in stretches])


def _share_out(stretches: list[Stretch], array: str, values: np.ndarray) -> None:
    ends = np.cumsum([len(stretch.time) for stretch in stretches])
    for stretch, part in zip(stretches, np.split(values, ends[:-1]), strict=True):
        setattr(stretch, array, part)


def find_subject(stretches: list[Stretch]) -> str | None:
    """Narrow `alone` to the one face that the recording is about, or say why there is none."""
    stretches = [stretch for stretch in stretches if len(stretch.time)]
    if not stretches:
        return Reason.NO_FACE
    alone, reason = _joined(stretches, "alone"), None
    # Where company is the rule, whoever happens to be left alone may be either person.
    if alone.sum() < _MOSTLY_ALONE * (alone.sum() + (~alone).sum() / 2):
        reason = Reason.SEVERAL_FACES.because("say whose is whose in a sheet's region column")
    elif len(stretches[0].track):
        if tracks := subject_tracks(stretches):
            alone &= np.isin(_joined(stretches, "track"), tracks)
        else:
            reason = Reason.CHANGING_FACES.because("give each one's start and end in a sheet")
    _share_out(stretches, "alone", alone & (reason is None))
    return reason


def choose_frames(stretches: list[Stretch], settings: MediaSettings) -> str | None:
    """Set `usable` and `kept` among the subject's faces. Gives the reason if none is."""
    stretches = [stretch for stretch in stretches if len(stretch.time)]
    landmarks = _joined(stretches, "landmarks")
    whole = _joined(stretches, "alone") & has_nose(landmarks, _SHORTEST_NOSE)
    if not whole.any():
        return Reason.DEGENERATE_NOSE.because("points 27 and 33 almost meet")
    yaw, pitch = np.abs(yaw_and_pitch(landmarks))
    usable = whole & (yaw <= settings.max_yaw) & (pitch <= settings.max_pitch)
    if not usable.any():
        angles = f"turned {np.median(yaw[whole]):.0f}°, tipped {np.median(pitch[whole]):.0f}°"
        return Reason.NOT_FRONTAL.because(angles)
    kept = usable.copy()
    if len(stretches[0].crops) and settings.clean:
        hashes = np.concatenate([difference_hashes(stretch.crops) for stretch in stretches])
        kept[usable] = first_of_each(hashes[usable], settings.duplicate_bits)
    _share_out(stretches, "usable", usable)
    _share_out(stretches, "kept", kept)
    return None
