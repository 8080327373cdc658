"""The private HDF5 files that hold the cleaned clips."""

import json
from collections.abc import Iterable
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from PIL import Image

from facevoice.corpus.clip import Clip, Excerpt
from facevoice.face.geometry import CROP_SIZE

_STRIP = 256  # Crops in one JPEG, whose height has a limit.


_ARRAYS = [array.name for array in fields(Excerpt)][1:]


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
            index.append([clip.name, clip.facts, [excerpt.start for excerpt in clip.excerpts]])
            shard[f"{number}/fingerprint"] = clip.fingerprint
            for place, excerpt in enumerate(clip.excerpts):
                for name in _ARRAYS:
                    if len(values := getattr(excerpt, name)):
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
        """One clip, with only the named arrays of its excerpts filled in."""
        path, number, starts = self._places[name]
        with h5py.File(path, locking=False) as shard:
            group = shard[str(number)]
            stored = set(group)
            excerpts = [
                Excerpt(
                    start, **{a: _read(group[f"{i}.{a}"]) for a in arrays if f"{i}.{a}" in stored}
                )
                for i, start in enumerate(starts)
            ]
            return Clip(name, self.facts[name], excerpts, group["fingerprint"][()])
