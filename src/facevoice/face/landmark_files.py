"""Ready landmarks: iBUG `.pts`, dlib XML, and OpenFace or py-feat tables."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

import numpy as np

from facevoice.errors import InputError
from facevoice.face.geometry import POINTS

if TYPE_CHECKING:
    import pandas as pd

LARGEST_BYTES = 4 << 30
_LARGEST_MARKUP_BYTES = 256 << 20
_USUAL_FRAME_RATE = 25


class LandmarkFile(NamedTuple):
    source: str
    """Who placed the points. Extractors differ systematically."""
    landmarks: np.ndarray
    """(faces, 68, 2) in pixels, counted from 0."""
    frame: np.ndarray
    """The number of the frame or picture that each face is in."""
    times: np.ndarray
    """The time of each frame in seconds; NaN where the file does not say."""


def _check_count(path: Path, points: list) -> None:
    if len(points) != POINTS:
        raise InputError(f"{path}: {len(points)} points, where the 68 iBUG points are needed")


def _read_pts(path: Path) -> LandmarkFile:
    body = path.read_text(encoding="utf-8-sig").partition("{")[2].partition("}")[0]
    points = [line.split() for line in body.splitlines() if line.strip()]
    _check_count(path, points)
    landmarks = np.array(points, float).reshape(1, POINTS, 2) - 1
    return LandmarkFile("ibug", landmarks, np.zeros(1, int), np.full(1, np.nan))


def _read_dlib(path: Path) -> LandmarkFile:
    images = list(ElementTree.parse(path).iter("image"))
    faces, frames = [], []
    for frame, image in enumerate(images):
        for box in image.iter("box"):
            if parts := sorted(box.iter("part"), key=lambda part: int(part.attrib["name"])):
                _check_count(path, parts)
                faces.append([(part.attrib["x"], part.attrib["y"]) for part in parts])
                frames.append(frame)
    landmarks = np.array(faces, float).reshape(-1, POINTS, 2)
    return LandmarkFile("dlib", landmarks, np.array(frames, int), np.full(len(images), np.nan))


def _read_table(path: Path) -> LandmarkFile:
    from facevoice.face import landmark_tables  # It brings pandas, which videos don't need.

    table = landmark_tables.find_landmark_table(path)
    if table is None:
        raise InputError(f"{path}: no columns x_0..x_67 and y_0..y_67")
    rows = landmark_tables.read_landmark_rows(
        table, ["timestamp", "frame"], ["input", "approx_time", "face"]
    )
    frames = _frame_of_each_row(rows.other)
    times = np.full(frames.max(initial=-1) + 1, np.nan)
    if "timestamp" in rows.other:
        times[frames] = rows.other["timestamp"]
    elif "approx_time" in rows.other and "frame" in rows.other:
        times[frames] = _pyfeat_times(rows.other["approx_time"], rows.other["frame"].to_numpy())
    source = landmark_tables.landmark_source(table)
    return LandmarkFile(source, rows.points[rows.detected], frames[rows.detected], times)


def _frame_of_each_row(rows: pd.DataFrame) -> np.ndarray:
    """Frames are numbered from 0 in the order of the table. Faces seen together share one."""
    # Some programs leave `frame` at 0 and count only the time.
    if "frame" in rows or ("timestamp" in rows and rows["timestamp"].notna().all()):
        keys = [name for name in ("input", "frame", "timestamp") if name in rows]
        return rows.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()
    if "face" in rows and rows["face"].str.isdecimal().all():
        # OpenFace's table for a photo numbers its faces. Joined tables start again from 0.
        faces = rows["face"].to_numpy(int)
        return np.cumsum(np.diff(faces, prepend=faces[:1] - 1) <= 0)
    return np.arange(len(rows))


def _pyfeat_times(clock: pd.Series, frames: np.ndarray) -> np.ndarray:
    """py-feat rounds times down to whole seconds, as mm:ss. Frame numbers give the fractions."""
    parts = clock.str.extract(r"^(?:(\d+):)??(\d+):(\d\d)$").to_numpy(float, na_value=np.nan)
    seconds = 3600 * np.nan_to_num(parts[:, 0]) + 60 * parts[:, 1] + parts[:, 2]
    known = (frames > 0) & ~np.isnan(seconds)
    shortest = (seconds[known] / frames[known]).max(initial=0)
    longest = ((seconds[known] + 1) / frames[known]).min(initial=np.inf)
    period = np.clip(1 / _USUAL_FRAME_RATE, shortest, longest)
    return np.clip(frames * period, seconds, seconds + 0.999)


def read_landmark_file(path: Path) -> LandmarkFile:
    read = {".pts": _read_pts, ".xml": _read_dlib}.get(path.suffix.lower(), _read_table)
    largest = LARGEST_BYTES if read is _read_table else _LARGEST_MARKUP_BYTES
    if path.stat().st_size > largest:
        raise InputError(f"{path}: over {largest >> 20} MB, split it")
    try:
        found = read(path)
    except InputError:
        raise
    except (ValueError, KeyError, ElementTree.ParseError) as error:
        raise InputError(f"{path}: not a well-formed landmark file, {error}") from None
    if not np.isfinite(found.landmarks).all():
        raise InputError(f"{path}: a landmark is not a finite number")
    return found
