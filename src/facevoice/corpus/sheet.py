"""Reading a sheet of recordings."""

import os
import re
import unicodedata
from functools import cache
from pathlib import Path

from facevoice.corpus.entries import Entry, Region, Selection
from facevoice.errors import InputError
from facevoice.io.delimited import SUFFIXES, find_table
from facevoice.stats.splits import SPLIT_WORDS

_REGIONS: dict[str, Region] = {
    "left": (0, 0, 0.5, 1),
    "right": (0.5, 0, 1, 1),
    "top": (0, 0, 1, 0.5),
    "bottom": (0, 0.5, 1, 1),
}
_CHANNELS = {"left": "1", "l": "1", "right": "2", "r": "2"}
_CLOCK = re.compile(r"(?:(\d+):)??(?:(\d+):)?(\d*[.,]?\d+(?:e[+-]?\d\d?)?) ?s?")
_NO_VALUE = {"", "n/a", "#n/a", "<na>"}
_OWN_COLUMNS = {"file", "person", "start", "end", "channel", "region"}


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _seconds(text: str) -> float:
    if not (clock := _CLOCK.fullmatch(text)):
        raise ValueError(f"{text!r} is not a time. Write seconds (95.5) or h:mm:ss (0:01:35.5)")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def _channel(text: str) -> int:
    number = _CHANNELS.get(text, text).removesuffix(".0")
    if not number.isdecimal() or int(number) < 1:
        raise ValueError(f"{text!r} is not a channel. Write left, right, or a number from 1")
    return int(number) - 1


def _region(text: str) -> Region:
    if text in _REGIONS:
        return _REGIONS[text]
    for separators in (r"[\s,;]+", r"[\s;]+"):  # Commas part the numbers, or are decimal marks.
        edges = re.split(separators, text.strip("()[] "))
        if len(edges) == 4 and all(re.fullmatch(r"\d*[.,]?\d+", edge) for edge in edges):
            x1, y1, x2, y2 = (float(edge.replace(",", ".")) for edge in edges)
            if x1 < x2 <= 1 and y1 < y2 <= 1:
                return x1, y1, x2, y2
    raise ValueError(
        f"{text!r} is not a region. Write left, right, top, bottom, or x1 y1 x2 y2 as fractions "
        "of the frame, such as 0.5 0 1 0.5"
    )


def _selection(row: dict[str, str]) -> Selection:
    start, end, channel, region = (row.get(n, "").lower() for n in Selection.__annotations__)
    part = Selection(
        _seconds(start) if start else None,
        _seconds(end) if end else None,
        _channel(channel) if channel else None,
        _region(region) if region else None,
    )
    if part.end is not None and part.end <= (part.start or 0):
        raise ValueError(f"the end, {end}, is not after the start. Correct one of them")
    return part


class _Rows:
    """Turns rows into entries, minding how earlier rows spelt things."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spellings: dict[tuple[str, str], str] = {}
        self._names_in = cache(self._list_names)

    def entry(self, line: int, row: dict[str, str]) -> Entry:
        row = {name: "" if cell.lower() in _NO_VALUE else cell for name, cell in row.items()}
        if not row["file"]:
            raise ValueError("the file is empty. Name a file, or delete the row")
        person = row.get("person") or None
        if person and (first := self._first_spelling("person", person)) != person:
            raise ValueError(
                f"{person!r} and {first!r} differ only in case or spacing. Spell them alike if "
                "they are one person, and further apart if they are two"
            )
        columns = {
            name: self._first_spelling(name, cell) or None
            for name, cell in row.items()
            if name not in _OWN_COLUMNS
        }
        if split := columns.get("split"):
            if split.lower() not in SPLIT_WORDS:
                raise ValueError(f"{split!r} is not a split. Write train, val or test")
            columns["split"] = SPLIT_WORDS[split.lower()]
        return Entry(row["file"], self._locate(row["file"]), person, _selection(row), columns, line)

    def _first_spelling(self, column: str, cell: str) -> str:
        return self._spellings.setdefault((column, _folded(cell)), cell)

    @staticmethod
    def _list_names(folder: Path) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for path in folder.iterdir() if folder.is_dir() else []:
            names.setdefault(_folded(path.name), []).append(path.name)
        return names

    def _locate(self, file: str) -> Path:
        """The file as Windows and macOS would find it: by either slash, in any letter case."""
        if (path := self._folder / file).exists():
            return path
        path = self._folder
        for part in Path(file.replace("\\", "/")).parts:
            alike = self._names_in(path).get(_folded(part), [])
            path /= alike[0] if len(alike) == 1 else part
        return path


def read_sheet(path: Path) -> list[Entry]:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: recordings must be a folder, or a sheet saved as CSV UTF-8.")
    table = find_table(path, lambda names: "file" in map(_folded, names))
    if table is None:
        raise InputError(f"{path}: no header with a column 'file'. Add the line: file,person")
    names = [_folded(name) for name in table.names]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}: two columns are called {twice[0]!r}. Rename or remove one.")
    if "person" not in names and len(names) > 1:
        raise InputError(
            f"{path}: no column 'person' among {', '.join(names)}. Rename the column that says "
            "whose recording each is, or add one and leave it empty."
        )

    rows = _Rows(path.parent)
    entries: dict[tuple[str, Selection], Entry] = {}
    for line, cells in table.rows():
        try:
            entry = rows.entry(line, {n: cell for n, cell in zip(names, cells, strict=True) if n})
        except (ValueError, OSError) as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
        first = entries.setdefault((os.path.normpath(entry.path), entry.selection), entry)
        if (first.person, first.columns) != (entry.person, entry.columns):
            raise InputError(
                f"{path}, line {line}: {entry.file} is also on line {first.line}, with other "
                "values. Delete one row, or tell them apart by start, end, channel or region."
            )
    if not entries:
        raise InputError(f"{path}: there are no rows under the header. List the recordings.")
    if not any(entry.path.is_file() for entry in entries.values()):
        first = next(iter(entries.values()))
        raise InputError(
            f"{path}, line {first.line}: {first.file} is missing, like every other file in the "
            "sheet. Give paths relative to the sheet's own folder."
        )
    return list(entries.values())
