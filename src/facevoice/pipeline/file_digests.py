"""Content digests of input files, cached by size, times and inode."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path

from facevoice.media.listing import walk

_SMALL_BYTES = 1 << 20


def digest_of(parts: Iterable[object]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(repr(part).encode())
    return digest.hexdigest()[:32]


def write_whole(path: Path, text: str) -> None:
    """Write a file that is never seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def _stamp(path: Path | os.DirEntry[str]) -> tuple[int, ...]:
    try:
        stat = path.stat()
    except OSError:
        return (0,)
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino


def _content(path: Path | os.DirEntry[str]) -> str:
    try:
        if not path.is_file():
            return "missing"
        with Path(path).open("rb") as file:
            return file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        return str(error.strerror)


class FileDigests:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known: dict[str, str] = json.loads(cache.read_bytes()) if cache.exists() else {}
        self._used: dict[str, str] = {}
        self.bytes_seen = 0

    def _together(self, files: list[Path | os.DirEntry[str]], stamps: list[tuple[int, ...]]) -> str:
        key = digest_of([[file.name for file in files], stamps])
        self._used[key] = self._known.get(key) or digest_of(map(_content, files))
        self.bytes_seen += sum(stamp[0] for stamp in stamps)
        return self._used[key]

    def file(self, path: Path) -> str:
        return self._together([path], [_stamp(path)])

    def folder(self, path: Path) -> str:
        """Small files share one cache entry a subfolder, since AVA has 3.6 million of them."""
        digests: dict[str, str] = {}
        small: dict[str, list[os.DirEntry[str]]] = defaultdict(list)

        def settle() -> None:
            for parent, files in small.items():
                files.sort(key=lambda file: file.name)
                content = self._together([*files], [_stamp(file) for file in files])
                digests[f"{parent}/"] = digest_of([[file.name for file in files], content])
            small.clear()

        for name, item in walk(path):
            if (parent := name.rpartition("/")[0]) not in small:
                settle()
            if (stamp := _stamp(item))[0] > _SMALL_BYTES:
                digests[name] = self._together([item], [stamp])
            else:
                small[parent].append(item)
        settle()
        return digest_of(sorted(digests.items()))

    def save(self) -> None:
        if self._used.keys() - self._known.keys():
            write_whole(self._cache, json.dumps(self._used))
