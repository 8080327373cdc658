"""The private store of cleaned clips.

Each recording has a folder, named after what cleaning read. It holds the clip, as HDF5 under the
version of the code and settings, and whatever was derived from that. Only the shards' indexes,
which lie in a folder beside the store, know the recordings' names.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from PIL import Image

from facevoice.corpus.clip import Clip, Excerpt
from facevoice.face.geometry import CROP_SIZE
from facevoice.io.atomic import whole_or_nothing

_STRIP = 256  # Crops in one JPEG, whose height has a limit.


_ARRAYS = [array.name for array in fields(Excerpt)][1:]


def _write(file: h5py.File, key: str, values: np.ndarray) -> None:
    if not key.endswith("crops"):
        file[key] = values
        return
    for start in range(0, len(values), _STRIP):
        strip, jpeg = values[start : start + _STRIP].reshape(-1, CROP_SIZE), BytesIO()
        Image.fromarray(strip).save(jpeg, "JPEG", quality=85)
        file[f"{key}/{start:06}"] = np.frombuffer(jpeg.getvalue(), np.uint8)


def _read(stored: h5py.Dataset | h5py.Group) -> np.ndarray:
    if isinstance(stored, h5py.Dataset):
        return stored[()]
    strips = [np.asarray(Image.open(BytesIO(jpeg[()].tobytes()))) for jpeg in stored.values()]
    return np.concatenate(strips).reshape(-1, CROP_SIZE, CROP_SIZE)


class StoredClip(NamedTuple):
    folder: Path
    version: str

    @classmethod
    def beside(cls, index: Path, key: str, version: str) -> StoredClip:
        return cls(index.parent.with_name("clips") / key[:2] / key, version)

    @property
    def path(self) -> Path:
        return self.folder / f"{self.version}.h5"

    def exists(self) -> bool:
        return self.path.exists()

    def write(self, clip: Clip, is_forced: bool = False) -> None:
        """If it `is_forced`, what was derived from this very version goes too."""
        for other in self.folder.glob("[!.]*"):
            if is_forced or not other.name.startswith(self.version):
                other.unlink(missing_ok=True)
        with whole_or_nothing(self.path) as path, h5py.File(path, "w", locking=False) as file:
            file["facts"], file["fingerprint"] = json.dumps(clip.facts), clip.fingerprint
            file["starts"] = [excerpt.start for excerpt in clip.excerpts]
            for place, excerpt in enumerate(clip.excerpts):
                for name in _ARRAYS:
                    if len(values := getattr(excerpt, name)):
                        _write(file, f"{place}.{name}", values)

    def facts(self) -> dict[str, Any]:
        with h5py.File(self.path, locking=False) as file:
            return json.loads(file["facts"][()])


def write_index(path: Path, clips: Mapping[str, StoredClip]) -> None:
    rows = [
        {"name": name, "key": clip.folder.name, "version": clip.version, "facts": clip.facts()}
        for name, clip in clips.items()
    ]
    with whole_or_nothing(path) as partial:
        partial.write_text(json.dumps(rows))


class ClipStore:
    """Random access, by name, to the clips of any number of shards."""

    def __init__(self, indexes: Iterable[Path]) -> None:
        self.facts: dict[str, dict[str, Any]] = {}
        self._stored: dict[str, StoredClip] = {}
        for index in indexes:
            for row in json.loads(index.read_bytes()):
                self.facts[row["name"]] = row["facts"]
                self._stored[row["name"]] = StoredClip.beside(index, row["key"], row["version"])

    def key(self, name: str) -> str:
        """It changes whenever the cleaned clip does."""
        return f"{self._stored[name].folder.name}{self._stored[name].version}"

    def recording(self, name: str) -> str:
        """The recording's id, with which its folder's name begins."""
        return self._stored[name].folder.name.rpartition("-")[0]

    def read(self, name: str, arrays: Iterable[str] = _ARRAYS) -> Clip:
        """One clip, with only the named arrays of its excerpts filled in."""
        with h5py.File(self._stored[name].path, locking=False) as file:
            stored, excerpts = set(file), []
            for place, start in enumerate(file["starts"][()].tolist()):
                keys = {array: f"{place}.{array}" for array in arrays}
                found = {array: _read(file[key]) for array, key in keys.items() if key in stored}
                excerpts.append(Excerpt(start, **found))
            return Clip(name, self.facts[name], excerpts, file["fingerprint"][()])

    def derived_path(self, name: str, kind: str, version: str) -> Path:
        clip = self._stored[name]
        return clip.folder / f"{clip.version}.{kind}.{version}"

    def derive(
        self,
        name: str,
        kind: str,
        version: str,
        make: Callable[[Clip], bytes],
        arrays: Iterable[str] = _ARRAYS,
    ) -> Path:
        """The file of what `make` gives for a clip. It is made once, and goes with the clip."""
        path = self.derived_path(name, kind, version)
        if not path.exists():
            for other in path.parent.glob(f"[!.]*.{kind}.*"):
                if other != path:
                    other.unlink(missing_ok=True)
            with whole_or_nothing(path) as partial:
                partial.write_bytes(make(self.read(name, arrays)))
        return path

    def derived(self, name: str, kind: str, version: str, make: Callable[[Clip], bytes]) -> bytes:
        return self.derive(name, kind, version, make).read_bytes()


def strays(work: Path, keys: Mapping[str, str]) -> list[Path]:
    """The stored clips that are not among `keys`, by name, and the indexes that list any."""

    def is_current(index: Path) -> bool:
        rows = json.loads(index.read_bytes()) if index.suffix == ".json" else None
        return rows is not None and all(keys.get(row["name"]) == row["key"] for row in rows)

    wanted = set(keys.values())
    clips = [path for path in work.glob("clips/*/*") if path.name not in wanted]
    return [*clips, *(index for index in work.glob("media/*") if not is_current(index))]
