"""Filling the track store from a checked data set in AVA's format."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from facevoice.asd.data.ava_format import BOX, POSITIVE
from facevoice.asd.data.ava_layout import crop_files
from facevoice.asd.data.faces import CROP_SIZE, describe_face
from facevoice.asd.data.sounds import MFCC_MARGIN
from facevoice.asd.data.store import Origin, PartWriter
from facevoice.errors import InputError
from facevoice.face.crops import Square
from facevoice.face.geometry import POINTS
from facevoice.face.mesh import FaceMesh, Mesh
from facevoice.io.resources import blame_the_machine
from facevoice.media.decode import Recording
from facevoice.media.sound import Sound
from facevoice.voice.settings import SAMPLE_RATE

_SLACK = 1.0
"""Seconds by which a stream may end before its last row, as streams of unequal length do."""
_SEEK_PAST = 5.0
"""Seconds without rows that are skipped, not decoded."""
_SOUND_MARGIN = MFCC_MARGIN + 0.1
"""Seconds of sound that are kept on each side of a track."""
_FIRST_LOOK = 1.3
"""The side, in boxes, of the square in which a mesh is first sought."""
_NO_MESH = np.full((POINTS, 2), np.nan, np.float32)


class _TrackCrops:
    """Gathers one track's grey crops, and the mesh of each where one fits.

    The data set gives every box and track, so nothing is detected or matched as in `FaceTracker`.
    """

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._last: Mesh | None = None
        self.crops: list[np.ndarray] = []
        self.landmarks: list[np.ndarray] = []
        self.boxes: list[tuple[int, int, int, int]] = []

    def _last_at_width(self, width: int) -> Mesh | None:
        """The mesh of the crop before, scaled to this one: a box changes size as its face moves."""
        if self._last is None:
            return None
        zoom = width / self.boxes[-1][2]
        return self._last._replace(box=self._last.box * zoom, landmarks=self._last.landmarks * zoom)

    def add(self, image: Image.Image) -> None:
        rgb = np.asarray(image)
        box = (0, 0, *image.size)
        found = self._mesh.follow(rgb, self._last_at_width(image.width))
        if not found:
            rough = self._mesh(rgb, Square.around(np.array(box), _FIRST_LOOK))
            found = self._mesh.follow(rgb, rough)
        self._last = found
        self.landmarks.append(found.landmarks if found else _NO_MESH)
        self.boxes.append(box)
        grey = image.convert("L").resize((CROP_SIZE, CROP_SIZE), Image.Resampling.BILINEAR)
        self.crops.append(np.asarray(grey))


def _read_crops(root: Path, track: pd.DataFrame, mesh: FaceMesh) -> _TrackCrops:
    folder = root / track["crops"].iloc[0]
    faces = _TrackCrops(mesh)
    for name in crop_files(folder, track["frame_timestamp"].to_numpy()):
        try:
            with Image.open(folder / str(name)) as image:
                faces.add(image.convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            blame_the_machine(error)
            raise InputError(
                f"{folder / str(name)}: this crop can't be read ({error}). Cut or copy it again."
            ) from None
    return faces


def _nearest_frames(film: Recording, times: np.ndarray) -> Iterator[np.ndarray]:
    """The frame nearest to each of the rising times. Long gaps without rows are skipped."""
    after_gaps = np.flatnonzero(np.diff(times) > _SEEK_PAST) + 1
    for run in np.split(times, after_gaps):
        frames = film.frames(max(run[0] - _SLACK, 0), run[-1] + _SLACK)
        shown, coming = next(frames, None), next(frames, None)
        for time in run:
            while shown and coming and coming[0] - time <= time - shown[0]:
                shown, coming = coming, next(frames, None)
            if not shown or (not coming and time - shown[0] > _SLACK):
                raise InputError(
                    f"{film.path}: there is no frame at {time:.2f} s, where a row has a face. "
                    "Give the whole video: timestamps count from its start."
                )
            yield shown[1]


def _cut_crops(path: Path, rows: pd.DataFrame, mesh: FaceMesh) -> Iterator[tuple[str, _TrackCrops]]:
    """Each track as it ends, in one pass over the video."""
    rows = rows.sort_values("frame_timestamp", kind="stable")
    is_last = ~rows["entity_id"].duplicated(keep="last")
    open_tracks: dict[str, _TrackCrops] = defaultdict(lambda: _TrackCrops(mesh))
    with Recording(path) as film:
        frames = _nearest_frames(film, rows["frame_timestamp"].to_numpy())
        boxes = rows[BOX].to_numpy().clip(0, 1)
        for rgb, entity, box, last in zip(frames, rows["entity_id"], boxes, is_last, strict=True):
            size = np.array(rgb.shape[1::-1])
            left, top = np.minimum(np.rint(box[:2] * size), size - 1).astype(int)
            right, bottom = np.rint(box[2:] * size).astype(int)
            cut = rgb[top : max(bottom, top + 1), left : max(right, left + 1)]
            open_tracks[entity].add(Image.fromarray(cut))
            if last:
                yield entity, open_tracks.pop(entity)


def _read_sound(path: Path) -> Sound:
    with Recording(path) as recording:
        if recording.audio_stream is None:
            raise InputError(f"{path}: it has no audio stream. Add orig_audios/{path.stem}.wav.")
        return recording.sound()


def _add_track(
    part: PartWriter, root: Path, track: pd.DataFrame, faces: _TrackCrops, sound: Sound
) -> None:
    first, times = track.iloc[0], track["frame_timestamp"].to_numpy()
    audio_end = first.audio_start + len(sound) / SAMPLE_RATE
    if times[-1] > audio_end + _SLACK:
        raise InputError(
            f"{root / first.audio}: the audio ends at {audio_end:.2f} s, and {first.entity_id} "
            f"goes on until {times[-1]:.2f} s. Give the whole audio, from the video's start."
        )
    reach = np.array([times[0] - _SOUND_MARGIN, times[-1] + _SOUND_MARGIN]) - first.audio_start
    start, stop = np.rint(reach * SAMPLE_RATE).astype(int).clip(0, len(sound))
    boxes = np.array(faces.boxes, float)
    part.add(
        Origin(first.entity_id, first.video_id, None, first.split or None, first.audio, False),
        describe_face(times, np.stack(faces.landmarks), boxes, np.stack(faces.crops)),
        boxes=track[BOX].to_numpy(),
        widths=boxes[:, 2],
        labels=(track["code"].to_numpy() == POSITIVE) & (first.split != "test"),
        talking=track["code"].to_numpy() > 0,
        audio=sound.read(start, stop),
        audio_start=first.audio_start + start / SAMPLE_RATE,
    )


def pack_video(part: PartWriter, root: Path, rows: pd.DataFrame, mesh: FaceMesh) -> None:
    """Add the tracks of one video, given its rows from `check_data_set`."""
    for audio, its_rows in rows.groupby("audio"):
        sound = _read_sound(root / audio)
        tracks = its_rows.groupby("entity_id")
        has_crops = its_rows["film"] == ""
        for _, track in its_rows[has_crops].groupby("entity_id"):
            _add_track(part, root, track, _read_crops(root, track, mesh), sound)
        for film, uncut in its_rows[~has_crops].groupby("film"):
            for entity, faces in _cut_crops(root / film, uncut, mesh):
                _add_track(part, root, tracks.get_group(entity), faces, sound)
