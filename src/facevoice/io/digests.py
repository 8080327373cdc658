"""Digests of files."""

import hashlib
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_digest(path: Path, sha256: str) -> bool:
    return path.is_file() and sha256_of(path) == sha256


def has_sha1(path: Path, sha1: str) -> bool:
    """Whether that is the file's SHA-1, either plain or as git takes it."""
    headers = [b"blob %d\0" % path.stat().st_size, b""]
    digests = [hashlib.sha1(header, usedforsecurity=False) for header in headers]
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            for digest in digests:
                digest.update(block)
    return sha1 in [digest.hexdigest() for digest in digests]
