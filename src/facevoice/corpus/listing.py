"""Listing a corpus from a folder or a sheet."""

import os
from dataclasses import replace
from pathlib import Path

from facevoice.corpus.entries import KINDS, Corpus, Entry
from facevoice.corpus.sheet import read_sheet
from facevoice.errors import InputError
from facevoice.io.folders import walk

MOST_FILES = 1_000_000
_SHEET = "recordings.csv"


def _is_recording(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".xml", ".csv", ".tsv"):
        return suffix in KINDS
    # Notes and unrelated tables share these endings. A file that can't be read gets its reason.
    try:
        with path.open("rb") as file:
            top = file.read(1 << 16).lower().replace(b"\0", b"")
    except OSError:
        return True
    return b"<part " in top if suffix == ".xml" else b"y_67" in top or b"y67" in top


def _list_folder(folder: Path) -> Corpus:
    entries, ignored = [], 0
    for name, item in walk(folder):
        if _is_recording(path := Path(item.path)):
            file = os.fsencode(name).decode(errors="backslashreplace")
            person, below, _ = file.partition("/")
            entries.append(Entry(file, path, person if below else None))
        else:
            ignored += 1
        if len(entries) + ignored > MOST_FILES:
            raise InputError(f"{folder}: over {MOST_FILES:,} files. Name a folder within it.")
    if not entries:
        raise InputError(
            f"{folder}: no videos, audio, photos or landmark files here ({ignored} files of "
            "other kinds). Give a folder with one subfolder a person, or a sheet."
        )
    return Corpus(entries, ignored)


def list_corpus(recordings: Path, one_file_per_person: bool = False) -> Corpus:
    """The recordings in a folder (by its `recordings.csv`, if it has one) or in a sheet."""
    sheet: Path | None = recordings
    if recordings.is_dir():
        names = [name for name in os.listdir(recordings) if name.lower() == _SHEET]  # noqa: PTH208
        sheet = recordings / min(names) if names else None
    corpus = Corpus(read_sheet(sheet)) if sheet else _list_folder(recordings)
    entries = sorted(corpus.entries, key=lambda entry: entry.clip)
    if one_file_per_person:
        entries = [replace(entry, person=entry.person or entry.file) for entry in entries]
    return Corpus(entries, corpus.ignored)
