"""Versions of the formats that users store."""

from pathlib import Path

from facevoice.errors import InputError

VERSION_KEY = "facevoice_format"


def check_version(path: Path | str, found: int | str | bytes | None, newest: int) -> None:
    """Refuse a file that carries no format version, or one from a later release."""
    if found is None:
        raise InputError(f"{path}: this file was not written by facevoice. Check the path.")
    if int(found) > newest:
        raise InputError(
            f"{path}: format version {int(found)} comes from a newer facevoice, and this one "
            f"reads up to version {newest}. Upgrade facevoice."
        )
