"""What `media` keeps of each recording, and the private HDF5 files that hold it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from PIL import Image

from facevoice.face.geometry import CROP_SIZE, POINTS

_STRIP = 256  # Crops in one JPEG, whose height has a limit.


def _empty(*shape: int, dtype: type = np.float32) -> Any:
    return field(default_factory=lambda: np.empty((0, *shape), dtype))


@dataclass
class Stretch:
    """An unbroken piece of a recording, about a window long. Cleaning is only masks over it."""

    start: float = 0.0
    """Seconds in the source at which `audio` begins."""
    audio: np.ndarray = _empty()
    """16 kHz mono at the standard level; empty without sound."""
    speech: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of `audio` in which anyone speaks."""
    windows: np.ndarray = _empty(2, dtype=np.int64)
    """Ranges of `audio` that cleaning keeps: the window, less anyone else's speech."""

    # From here on, a row for each face in each frame.
    time: np.ndarray = _empty(dtype=np.float64)
    """Seconds in the source."""
    track: np.ndarray = _empty(dtype=np.int32)
    """Numbered within the recording; a track may go on in the next stretch."""
    box: np.ndarray = _empty(4)
    landmarks: np.ndarray = _empty(POINTS, 2)
    alone: np.ndarray = _empty(dtype=np.bool_)
    """The recording's subject, with nobody else in the frame."""
    usable: np.ndarray = _empty(dtype=np.bool_)
    """Alone, frontal and well formed. Empty, like `kept`, if no row of the recording is."""
    kept: np.ndarray = _empty(dtype=np.bool_)
    """Usable, and no near-duplicate of an earlier face."""
    crops: np.ndarray = _empty(CROP_SIZE, CROP_SIZE, dtype=np.uint8)
    """The grey picture of each face. Landmark files have none."""


@dataclass
class Clip:
    name: str
    """Its `clip` in the public tables."""
    facts: dict[str, Any]
    """Its other columns in `clips.parquet`, such as `width` and `height`."""
    stretches: list[Stretch] = field(default_factory=list)
    fingerprint: np.ndarray = _empty()


_ARRAYS = [array.name for array in fields(Stretch)][1:]


def _write(shard: h5py.File, key: str, values: np.ndarray) -> None:
    if not key.endswith("crops"):
        shard[key] = values
        return
    for start in range(0, len(values), _STRIP):
        strip, jpeg = values[start : start + _STRIP].reshape(-1, CROP_SIZE), BytesIO()
        Image.fromarray(strip).save(jpeg, "JPEG", quality=85)
        shard[f"{key}/{start:06}"] = np.frombuffer(jpeg.getvalue(), np.uint8)


def _read(stored: h5py.Dataset | h5py.Group) -> np.ndarray:
    if isinstance(stored, h5py.Dataset):
        return stored[()]
    strips = [np.asarray(Image.open(BytesIO(jpeg[()].tobytes()))) for jpeg in stored.values()]
    return np.concatenate(strips).reshape(-1, CROP_SIZE, CROP_SIZE)


def write_shard(path: Path, clips: Iterable[Clip]) -> None:
    with h5py.File(path, "w", locking=False) as shard:
        index = []
        for number, clip in enumerate(clips):
            index.append([clip.name, clip.facts, [stretch.start for stretch in clip.stretches]])
            shard[f"{number}/fingerprint"] = clip.fingerprint
            for place, stretch in enumerate(clip.stretches):
                for name in _ARRAYS:
                    if len(values := getattr(stretch, name)):
                        _write(shard, f"{number}/{place}.{name}", values)
        shard["index"] = json.dumps(index)


class Shards:
    """Random access to the clips of any number of shards."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.facts: dict[str, dict[str, Any]] = {}
        self._places: dict[str, tuple[Path, int, list[float]]] = {}
        for path in paths:
            with h5py.File(path, locking=False) as shard:
                for number, (name, facts, starts) in enumerate(json.loads(shard["index"][()])):
                    self.facts[name], self._places[name] = facts, (path, number, starts)

    def read(self, name: str, arrays: Iterable[str] = _ARRAYS) -> Clip:
        """One clip, with only the named arrays of its stretches filled in."""
        path, number, starts = self._places[name]
        with h5py.File(path, locking=False) as shard:
            group = shard[str(number)]
            stored = set(group)
            stretches = [
                Stretch(
                    start, **{a: _read(group[f"{i}.{a}"]) for a in arrays if f"{i}.{a}" in stored}
                )
                for i, start in enumerate(starts)
            ]
            return Clip(name, self.facts[name], stretches, group["fingerprint"][()])


def read_clips(paths: Iterable[Path], arrays: Iterable[str] = _ARRAYS) -> Iterator[Clip]:
    """Every clip, sorted by name. Duplicates are among them: see `kept` in `clips.parquet`."""
    shards = Shards(paths)
    return (shards.read(name, arrays) for name in sorted(shards.facts))
