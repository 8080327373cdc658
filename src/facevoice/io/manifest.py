"""The record of the files that facevoice wrote into a folder.

Only a recorded file that nobody has edited is ever replaced or removed. Any other file that is in
the way moves to `set_aside/`.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from facevoice.io.atomic import write_whole
from facevoice.io.digests import sha256_of

SET_ASIDE = "set_aside"
_STAGE = ".unfinished-"
_MOST_NAMED = 10


class Written(NamedTuple):
    digests: list[str]
    """Two while the file is being replaced, so that it is known whenever that is cut short."""
    stamp: list[int]
    """Its size and date, which spare reading it where nothing could be lost."""


def _stamp(path: Path) -> list[int]:
    if path.is_symlink() or not path.is_file():
        return []
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns]


def _is_free(path: Path) -> bool:
    """Whether a file can be put there, and the folders for it made."""
    nearest = next(own for own in [path, *path.parents] if own.exists(follow_symlinks=False))
    return nearest != path and nearest.is_dir()


def some_of(names: Collection[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(sorted(names)[:_MOST_NAMED]) + more


class Manifest:
    """Files are named by their path within the folder."""

    def __init__(self, folder: Path, file: str) -> None:
        self.folder, self._file = folder, folder / file
        self.files: dict[str, Written] = {}
        self._displaced: dict[str, list[str]] = defaultdict(list)
        self._edited: list[str] = []
        # Without a record nothing counts as ours, so nothing can be lost.
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            for name, entry in dict(json.loads(self._file.read_bytes())).items():
                if not Path(name).is_absolute() and ".." not in Path(name).parts:
                    is_bare = isinstance(entry, str)  # As `detect` wrote it in release 0.2.0.
                    self.files[name] = Written([entry], []) if is_bare else Written(*entry)

    def seems_to_hold(self, name: str, digest: str) -> bool:
        """Whether a file is as it was recorded with that content, by its size and date."""
        stamp = _stamp(self.folder / name)
        return bool(stamp) and self.files.get(name) == ([digest], stamp)

    def is_ours(self, name: str) -> bool:
        """Whether a file is recorded and unedited, by its content."""
        path = self.folder / name
        if name not in self.files or not _stamp(path):
            return False
        return sha256_of(path) in self.files[name].digests

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """A hidden folder for new files, from which they can be moved into place at once."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=_STAGE, dir=self.folder) as temporary:
            yield Path(temporary)

    def clear_stages(self) -> None:
        """Remove what a killed process had staged. No other may be at work in the folder."""
        for left in self.folder.glob(f"{_STAGE}*"):
            shutil.rmtree(left)

    def update(self, arriving: Mapping[str, Path], leaving: Collection[str]) -> None:
        """Move whole files in under these names, and remove those of ours that are to leave."""
        digests = {name: sha256_of(source) for name, source in arriving.items()}
        for name, digest in digests.items():
            known = self.files[name].digests if name in self.files else []
            self.files[name] = Written([*known, digest], [])
        self._save()
        for name, source in arriving.items():
            self._make_way(name)
            source.move(self.folder / name)
            self.files[name] = Written([digests[name]], _stamp(self.folder / name))
        for name in set(leaving) - set(arriving):
            if self.is_ours(name):
                (self.folder / name).unlink()
            elif (self.folder / name).exists():
                self._edited.append(name)
            del self.files[name]
            self.remove_empty_folders(name)
        self._save()

    def set_aside(self, name: str) -> None:
        """Where that name is taken in `set_aside/`, it goes to `set_aside_2/`, and so on."""
        tops = chain([SET_ASIDE], (f"{SET_ASIDE}_{number}" for number in count(2)))
        top = next(top for top in tops if _is_free(self.folder / top / name))
        (self.folder / top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).move(self.folder / top / name)
        self._displaced[top].append(name)

    def notices(self) -> list[str]:
        """What the user should hear of their own files."""
        notices = [
            f"Moved to {self.folder / top}, as edited or not recorded as facevoice's: "
            f"{some_of(names)}."
            for top, names in self._displaced.items()
        ]
        if self._edited:
            notices.append(
                f"Out of date, but edited and so left in {self.folder}: {some_of(self._edited)}."
            )
        return notices

    def _make_way(self, name: str) -> None:
        for parent in reversed(Path(name).parents[:-1]):
            folder = self.folder / parent
            if not folder.is_dir():
                if folder.exists(follow_symlinks=False):
                    self.set_aside(str(parent))
                folder.mkdir()
        if (self.folder / name).exists(follow_symlinks=False) and not self.is_ours(name):
            self.set_aside(name)

    def remove_empty_folders(self, name: str) -> None:
        """Those that a file was in."""
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self.folder / parent).rmdir()

    def _save(self) -> None:
        write_whole(self._file, json.dumps(self.files))
