"""Taking a model's files out of its makers' wheel, without installing it."""

import hashlib
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from facevoice.errors import InputError


def has_digest(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def extract_from_wheel(
    wheel: Sequence[str], members: Sequence[str], folder: Path, way_out: str
) -> None:
    """`wheel` is pip's options, then the requirement. `way_out` is what to do without PyPI."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        done = subprocess.run([*pip, "--dest", scratch, *wheel], capture_output=True, text=True)
        if done.returncode:
            raise InputError(
                f"pip could not download {wheel[-1]}. Check the connection, or {way_out}. "
                f"pip said: {done.stderr.strip()[-300:]}"
            )
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as archive:
            for member in members:
                Path(archive.extract(member, scratch)).replace(folder / Path(member).name)
