"""What each finished job was made from, and what it made.

Jobs write only under `work/`. A job's folder is declared to Snakemake by a file in it, `.done`,
which lists its files with their digests. So Snakemake never clears a folder, and a job whose
inputs were written again with the same content keeps what it has.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from facevoice.io.atomic import write_whole
from facevoice.io.digests import sha256_of
from facevoice.io.folders import walk
from facevoice.pipeline.file_digests import digest_of

DONE = ".done"
RECEIPTS = "receipts"


class Recipe(BaseModel):
    """All that a job depends on, but for the output of other jobs."""

    step: str
    wildcards: dict[str, str]
    code: str
    """A digest of its modules, and of the versions of the libraries that they import."""
    sources: dict[str, str]
    """The digest of each of the user's inputs that it reads whole."""
    settings: str


class Receipt(BaseModel):
    recipe: Recipe
    inputs: dict[str, str]
    """The digest of each declared file, by its path within `work/`. So is `outputs`."""
    outputs: dict[str, str] = {}
    recordings: list[str] = []
    """The ids of the recordings that it read."""


def paths_in(files: dict[str, Any]) -> list[Path]:
    """A job's inputs or outputs, each of which is one path or a list."""
    lists = (value if isinstance(value, list) else [value] for value in files.values())
    return [Path(path) for paths in lists for path in paths]


def stands_for(declared: Path) -> Path:
    """The file or folder that a declared file stands for."""
    return declared.parent if declared.name == DONE else declared


def digests_in(work: Path, declared: Iterable[Path]) -> dict[str, str]:
    return {
        path.relative_to(work).as_posix(): sha256_of(path)
        for path in declared
        if path.is_relative_to(work)
    }


def seal(work: Path, outputs: list[Path]) -> dict[str, str]:
    """List each finished folder in its `.done`, and give the digests of all outputs."""
    for marker in outputs:
        if marker.name == DONE:
            files = {name: sha256_of(Path(file)) for name, file in walk(marker.parent)}
            write_whole(marker, json.dumps(files, sort_keys=True))
    return digests_in(work, outputs)


def receipt_path(work: Path, outputs: Iterable[str]) -> Path:
    return work / RECEIPTS / f"{digest_of(sorted(outputs))}.json"


def read_receipt(path: Path) -> Receipt:
    return Receipt.model_validate_json(path.read_bytes())
