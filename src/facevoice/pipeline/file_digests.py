"""Content digests of input files, cached by size, times and inode."""

import json
import os
from collections.abc import Iterable
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from facevoice.io.atomic import write_whole
from facevoice.io.digests import sha256_of
from facevoice.io.folders import walk
from facevoice.io.resources import blame_the_machine

MISSING = "missing"
DIGEST_DIGITS = 32
_SMALL_BYTES = 1 << 20
File = Path | os.DirEntry[str]


class Digest(NamedTuple):
    value: str
    size: int
    """In bytes."""


def digest_of(parts: Iterable[object]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(repr(part).encode())
    return digest.hexdigest()[:DIGEST_DIGITS]


def stamp_of(path: File) -> tuple[int, ...]:
    try:
        stat = path.stat()
    except OSError:
        return (0,)
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino


def _content(path: File) -> str:
    try:
        if not path.is_file():
            return MISSING
        return sha256_of(Path(path))[:DIGEST_DIGITS]
    except OSError as error:
        blame_the_machine(error)
        return str(error.strerror)


class FileDigests:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known: dict[str, str] = json.loads(cache.read_bytes()) if cache.exists() else {}
        self._used: dict[str, str] = {}
        self._files: dict[Path, Digest] = {}

    @property
    def saw_changes(self) -> bool:
        return not self._used.keys() <= self._known.keys()

    def _together(self, files: list[File]) -> Digest:
        """One cache entry for one or more files."""
        stamps = [stamp_of(file) for file in files]
        key = digest_of([[file.name for file in files], stamps])
        if not (value := self._known.get(key)):
            named = ((file.name, _content(file)) for file in files)
            value = digest_of(named) if len(files) > 1 else _content(files[0])
        self._used[key] = value
        return Digest(value, sum(stamp[0] for stamp in stamps))

    def file(self, path: Path) -> Digest:
        """As it was when it was first asked for."""
        if path not in self._files:
            self._files[path] = self._together([path])
        return self._files[path]

    def folder(self, path: Path) -> Digest:
        """Small files share one cache entry a subfolder, since AVA has 3.6 million of them."""
        digests: dict[str, Digest] = {}
        for _, siblings in groupby(walk(path), key=lambda found: found[0].rpartition("/")[0]):
            small: dict[str, File] = {}
            for name, file in siblings:
                if stamp_of(file)[0] > _SMALL_BYTES:
                    digests[name] = self._together([file])
                else:
                    small[name] = file
            if small:
                digests[min(small)] = self._together([small[name] for name in sorted(small)])
        return Digest(digest_of(sorted(digests.items())), sum(d.size for d in digests.values()))

    def of(self, path: Path) -> Digest:
        return self.folder(path) if path.is_dir() else self.file(path)

    def save(self) -> None:
        if self.saw_changes:
            write_whole(self._cache, json.dumps(self._used))
