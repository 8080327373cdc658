"""Tracking the faces in a stretch, and choosing the frames that describe its person."""

from collections.abc import Iterable
from io import BytesIO

import numpy as np
from PIL import Image

from facevoice.face.crops import grey_crop
from facevoice.face.pose import yaw_and_pitch
from facevoice.face.ratios import has_nose
from facevoice.face.tracker import Face, FaceTracker
from facevoice.media.cleaning import difference_hash, first_of_each
from facevoice.media.entries import Region
from facevoice.media.reasons import Reason
from facevoice.media.settings import MediaSettings
from facevoice.media.shards import Stretch

_MOSTLY_ALONE = 0.5


def region_box(region: Region | None, width: float, height: float) -> np.ndarray:
    """A region as (x1, y1, x2, y2) in whole pixels, at least one each way."""
    edges = np.multiply(region or (0, 0, 1, 1), [width, height] * 2)
    return np.concatenate([np.floor(edges[:2]), np.ceil(edges[2:])]).astype(int)


class FaceFrames:
    """Gathers one recording's faces, stretch by stretch, and then cleans them together."""

    def __init__(self, settings: MediaSettings, region: Region | None = None) -> None:
        self._settings, self._region = settings, region
        self._stretches: list[Stretch] = []
        self._hashes: list[int] = []
        self._crowds: list[int] = []
        self.frames = 0
        self.size: tuple[int, int] | None = None
        """The upright frame's width and height."""

    def track(
        self, stretch: Stretch, frames: Iterable[tuple[float, np.ndarray]], tracker: FaceTracker
    ) -> None:
        """Fill in the stretch's faces from its frames."""
        times: list[float] = []
        faces: list[Face] = []
        jpegs, ends = BytesIO(), []
        corner = np.zeros(2, np.float32)
        for time, whole in frames:
            self.frames += 1
            if self._region or not self.size:
                self.size = whole.shape[1], whole.shape[0]
            rgb = whole
            if self._region:
                x1, y1, x2, y2 = region_box(self._region, whole.shape[1], whole.shape[0])
                rgb, corner = np.ascontiguousarray(whole[y1:y2, x1:x2]), np.float32([x1, y1])
            for face in (found := tracker.update(rgb, time)):
                crop = grey_crop(rgb, face.box)
                Image.fromarray(crop).save(jpegs, "JPEG", quality=85)
                ends.append(jpegs.tell())
                times.append(time)
                faces.append(face)
                self._hashes.append(difference_hash(crop))
                self._crowds.append(len(found))
        if faces:
            track, box, landmarks = map(np.array, zip(*faces, strict=True))
            stretch.time, stretch.track = np.array(times), track.astype(np.int32)
            stretch.box, stretch.landmarks = box + np.tile(corner, 2), landmarks + corner
            stretch.jpegs = np.frombuffer(jpegs.getvalue(), np.uint8)
            stretch.jpeg_ends = np.array(ends)
            self._stretches.append(stretch)

    def add_landmarks(self, stretch: Stretch, frame: np.ndarray) -> None:
        """Take a stretch whose faces came from a file, with the frame that each is in."""
        self._crowds += np.bincount(frame)[frame].tolist()
        self._stretches.append(stretch)

    def clean(self) -> str | None:
        """Set `usable` and `kept` in every stretch. Gives the reason if no face is kept."""
        if not self._crowds:
            return Reason.NO_FACE
        landmarks = np.concatenate([stretch.landmarks for stretch in self._stretches])
        usable, reason = self._usable(landmarks)
        kept = usable.copy()
        if self._hashes and self._settings.clean:
            hashes = np.array(self._hashes, np.uint64)[usable]
            kept[usable] = first_of_each(hashes, self._settings.duplicate_bits)
        ends = np.cumsum([len(stretch.time) for stretch in self._stretches])
        for stretch, end in zip(self._stretches, ends, strict=True):
            rows = slice(end - len(stretch.time), end)
            stretch.usable, stretch.kept = usable[rows], kept[rows]
        return reason

    def _usable(self, landmarks: np.ndarray) -> tuple[np.ndarray, str | None]:
        crowds = np.array(self._crowds)
        usable = crowds == 1
        # Where company is the rule, whoever happens to be left alone may be either person.
        if usable.sum() < _MOSTLY_ALONE * (1 / crowds).sum():
            reason = Reason.SEVERAL_FACES.because("say whose is whose with a sheet's region column")
            return np.zeros_like(usable), reason
        if not (usable := usable & has_nose(landmarks)).any():
            return usable, Reason.DEGENERATE_NOSE.because("points 27 and 33 almost meet")
        yaw, pitch = np.abs(yaw_and_pitch(landmarks))
        frontal = usable & (yaw <= self._settings.max_yaw) & (pitch <= self._settings.max_pitch)
        if not frontal.any():
            angles = f"turned {np.median(yaw[usable]):.0f}°, tipped {np.median(pitch[usable]):.0f}°"
            return frontal, Reason.NOT_FRONTAL.because(angles)
        return frontal, None
