"""Walking a folder as a user sees it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

_SYSTEM = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}


def walk(folder: Path, skipping: Collection[str] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file below a folder with its relative name, but no hidden or system file.

    `skipping` has the names of folders not to enter.
    """
    waiting: list[tuple[str, str, tuple[str, ...]]] = [("", str(folder), ())]
    while waiting:
        prefix, path, parents = waiting.pop()
        if (real := os.path.realpath(path)) in parents:
            continue  # A link back to a folder above.
        for item in os.scandir(path):
            if item.name.startswith((".", "~$", "@eaDir")) or item.name.lower() in _SYSTEM:
                continue
            if not item.is_dir():
                yield prefix + item.name, item
            elif item.name not in skipping:
                waiting.append((f"{prefix}{item.name}/", item.path, (*parents, real)))
