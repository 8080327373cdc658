"""A folder of one recording's results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facevoice.errors import InputError
from facevoice.io.manifest import Manifest
from facevoice.io.resources import check_memory_limit

VIDEO_FILE = "annotated.mp4"
_MANIFEST = ".facevoice-detect.json"


def is_a_result(path: Path) -> bool:
    return path.name == VIDEO_FILE and path.name in Manifest(path.parent, _MANIFEST).files


@contextmanager
def new_results(folder: Path, recording: Path) -> Iterator[Path]:
    """Gives a folder to write into. Nothing of it appears in `folder` unless all is finished."""
    if (video := folder / VIDEO_FILE).exists() and video.samefile(recording):
        raise InputError(f"{recording} would be overwritten. Give another folder to --out.")
    manifest = Manifest(folder, _MANIFEST)
    with manifest.stage() as stage:
        yield stage
        check_memory_limit()
        manifest.update({path.name: path for path in stage.iterdir()}, list(manifest.files))
    for notice in manifest.notices():
        print(notice, file=sys.stderr)
