"""Listing a corpus from a folder or a sheet."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from facevoice.corpus.entries import KINDS, Corpus, Entry
from facevoice.corpus.persons import (
    PersonNames,
    PersonRule,
    folders_at,
    level_that_looks_like_people,
)
from facevoice.corpus.sheet import read_sheet
from facevoice.errors import InputError
from facevoice.io.folders import walk
from facevoice.io.resources import blame_the_machine

MOST_FILES = 1_000_000
_SHEETS = ("recordings.csv", "recordings.xlsx")
_EXAMPLES = 3


def _is_recording(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".xml", ".csv", ".tsv"):
        return suffix in KINDS
    # Notes and unrelated tables share these endings. A file that can't be read gets its reason.
    try:
        with path.open("rb") as file:
            top = file.read(1 << 16).lower().replace(b"\0", b"")
    except OSError as error:
        blame_the_machine(error)
        return True
    return b"<part " in top if suffix == ".xml" else b"y_67" in top or b"y67" in top


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _some(names: list[str]) -> str:
    more = ", ..." if len(names) > _EXAMPLES else ""
    return ", ".join(sorted(names)[:_EXAMPLES]) + more


def find_sheet(recordings: Path) -> Path | None:
    if not recordings.is_dir():
        return recordings
    sheets = sorted(path for path in recordings.iterdir() if path.name.lower() in _SHEETS)
    if len(sheets) > 1:
        raise InputError(
            f"{recordings}: both {sheets[0].name} and {sheets[1].name} are here. Give the one "
            "to use as recordings, or remove the other."
        )
    return sheets[0] if sheets else None


def _list_folder(folder: Path) -> Corpus:
    entries, ignored = [], 0
    for name, item in walk(folder):
        if _is_recording(path := Path(item.path)):
            file = _printable(name)
            entries.append(Entry(file, path, PersonRule().name_in(file) or None))
        else:
            ignored += 1
        if len(entries) + ignored > MOST_FILES:
            raise InputError(f"{folder}: over {MOST_FILES:,} files. Name a folder within it.")
    if not entries:
        raise InputError(
            f"{folder}: no videos, audio, photos or landmark files here ({ignored} files of "
            "other kinds). Give a folder with one subfolder per person, or a sheet."
        )
    return Corpus(entries, ignored)


def _name_people(folder: Path, corpus: Corpus, rule: PersonRule) -> Corpus:
    files = [entry.file for entry in corpus.entries]
    if not rule.is_chosen and (level := level_that_looks_like_people(files)):
        top, below = list(folders_at(files, 1)), list(folders_at(files, level))
        raise InputError(
            f"{folder}: are the people the {len(top)} top folders ({_some(top)}) or the "
            f"{len(below)} folders within them ({_some(below)})? Add person_level=1 for the "
            f"first, or person_level={level} for the second."
        )
    names = PersonNames()
    try:
        entries = [replace(e, person=names.spelling(rule.name_in(e.file))) for e in corpus.entries]
    except ValueError as error:
        raise InputError(f"{folder}: {error}.") from None
    people = list({entry.person for entry in entries if entry.person})
    if not people and rule.is_chosen:
        raise InputError(
            f"{folder}: no person is named by {rule}. The files are {_some(files)}. "
            "Correct person_level or person_pattern."
        )
    notices = []
    if people:
        named = sum(entry.person is not None for entry in entries)
        notices.append(
            f"Taking {rule} as a person: {len(people):,} people ({_some(people)}), with "
            f"{named:,} recordings. To change that, set person_level or person_pattern."
        )
    folders = folders_at(files, rule.person_level) if rule.person_level else {}
    if repeated := [name for name, times in folders.items() if times > 1]:
        notices.append(
            f"{len(repeated):,} names are in several folders ({_some(repeated)}), and each is "
            "taken as one person. If they are different people, list them in a sheet."
        )
    return replace(corpus, entries=entries, notices=notices)


def _count_unlisted(recordings: Path, sheet: Path, corpus: Corpus) -> Corpus:
    """Count the recordings that lie among a sheet's own and are not in it."""
    listed = {os.path.normpath(entry.path.absolute()) for entry in corpus.entries}
    folder = Path(os.path.normpath(sheet.parent.absolute()))
    if recordings == sheet:  # It may lie in a folder that holds much else.
        inside = [Path(path).parent for path in listed if Path(path).is_relative_to(folder)]
        if not inside:
            return corpus
        folder = Path(os.path.commonpath(inside))
    unlisted = []
    with suppress(PermissionError):
        for name, item in islice(walk(folder, skipping=["results"]), MOST_FILES):
            if item.path not in listed and _is_recording(Path(item.path)):
                unlisted.append(_printable(name))
    if not unlisted:
        return corpus
    notice = f"{sheet} leaves out {len(unlisted):,} recordings in {folder}: {_some(unlisted)}"
    return replace(corpus, unlisted=len(unlisted), notices=[*corpus.notices, notice])


def _settle_unknown_people(corpus: Corpus, rule: PersonRule) -> Corpus:
    if rule.one_file_per_person:
        entries = [replace(entry, person=entry.person or entry.file) for entry in corpus.entries]
        return replace(corpus, entries=entries)
    if not (unknown := [entry.file for entry in corpus.entries if entry.person is None]):
        return corpus
    notice = (
        f"{len(unknown):,} recordings have no known person ({_some(unknown)}), and are left out "
        "of the analyses. Name their people by a sheet, by folders or with person_pattern."
    )
    return replace(corpus, notices=[*corpus.notices, notice])


def list_corpus(
    recordings: Path, people: PersonRule | None = None, *, present_only: bool = False
) -> Corpus:
    """The recordings in a folder (by its sheet, if it has one) or in a sheet.

    Without `people`, which cleaning has no need of, the files are only listed: a folder's people
    are not checked, and there are no notices about them. With `present_only`, a sheet's rows whose
    files are missing are left out.
    """
    sheet = find_sheet(recordings)
    corpus = read_sheet(sheet) if sheet else _list_folder(recordings)
    entries = [entry for entry in corpus.entries if not present_only or entry.path.exists()]
    if not entries:
        raise InputError(f"{sheet}: none of its files is there. Correct their paths.")
    corpus = replace(corpus, entries=sorted(entries, key=lambda entry: entry.clip))
    if people is None:
        return corpus
    if not sheet:
        return _settle_unknown_people(_name_people(recordings, corpus, people), people)
    if people.is_chosen:
        raise InputError(
            f"{sheet}: a sheet names its own people. Leave out person_level and person_pattern."
        )
    return _settle_unknown_people(_count_unlisted(recordings, sheet, corpus), people)
