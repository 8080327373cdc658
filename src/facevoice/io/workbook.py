"""Reading a table from an Excel workbook, as the text that its cells show."""

import re
import warnings
import zipfile
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from facevoice.errors import InputError
from facevoice.io.delimited import HEADER_WITHIN_LINES

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

SUFFIXES = (".xlsx", ".xlsm")
_LARGEST_BYTES = 200 << 20
_MOST_CELLS = 50_000_000
_HOURS_AND_MINUTES = re.compile(r"\[?hh?\]?:mm(;@)?", re.IGNORECASE)

Rows = list[tuple[int, list[str]]]
"""Each row that holds anything: its number, and its stripped cells."""


def _clock(length: timedelta, number_format: str) -> str:
    minutes, seconds = divmod(round(length.total_seconds(), 3), 60)
    hours, minutes = divmod(int(minutes), 60)
    # Typing 20:00 gives this format, and the cell still shows what was typed.
    if _HOURS_AND_MINUTES.fullmatch(number_format) and not seconds:
        return f"{hours}:{minutes:02}"
    return f"{hours}:{minutes:02}:{seconds:06.3f}".removesuffix(".000")


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta):
        return _clock(value, number_format)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        digits = len(number_format) if set(number_format) == {"0"} else 0  # As in 007.
        return f"{value:.15g}".zfill(digits)
    return "" if value is None else str(value).strip()


def _open(path: Path, *, data_only: bool) -> Workbook:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= _LARGEST_BYTES:
            with warnings.catch_warnings(action="ignore"):  # About styles that don't matter here.
                return load_workbook(path, data_only=data_only, keep_links=False)
    except zipfile.BadZipFile, KeyError, ValueError, TypeError, ParseError:
        raise InputError(
            f"{path}: this is not a workbook, or it has a password. Save it again as .xlsx or CSV."
        ) from None
    raise InputError(f"{path}: over {_LARGEST_BYTES >> 20} MB unpacked. Save it as CSV UTF-8.")


def _rows(sheet: Worksheet, most: int | None = None) -> Rows:
    cells = sheet.iter_rows(max_row=min(most or sheet.max_row, sheet.max_row))
    rows = [[_shown(cell.value, cell.number_format) for cell in row] for row in cells]
    for merged in sheet.merged_cells.ranges:  # One value stands for all the rows beside it.
        spanned = rows[merged.min_row - 1 : merged.max_row]
        for row in spanned:
            row[merged.min_col - 1] = spanned[0][merged.min_col - 1]
    return [(number, row) for number, row in enumerate(rows, 1) if any(row)]


def _check_formulas(path: Path, values: Worksheet) -> None:
    """A workbook that a script wrote has formulas with no results, which would read as empty."""
    for row in _open(path, data_only=False)[values.title].iter_rows():
        for cell in row:
            stored = values[cell.coordinate]
            if cell.data_type == "f" and stored.value is None and stored.data_type == "n":
                raise InputError(
                    f"{path}: the formula in {cell.coordinate} has no stored result. Open the "
                    "workbook in a spreadsheet program and save it."
                )


def read_workbook(path: Path, is_header: Callable[[list[str]], bool]) -> Rows | None:
    """The rows from the header on, in the one visible worksheet that has such a header."""
    found = []
    for sheet in _open(path, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            headers = [n for n, row in _rows(sheet, HEADER_WITHIN_LINES) if is_header(row)]
            found += [(sheet, number) for number in headers[:1]]
    if not found:
        return None
    if len(found) > 1:
        titles = " and ".join(repr(sheet.title) for sheet, _ in found)
        raise InputError(
            f"{path}: {titles} each hold such a table. Join them, or hide all but one."
        )
    sheet, header = found[0]
    if sheet.max_row * sheet.max_column > _MOST_CELLS:
        raise InputError(f"{path}: over {_MOST_CELLS:,} cells are in use. Save it as CSV UTF-8.")
    _check_formulas(path, sheet)
    return [(number, row) for number, row in _rows(sheet) if number >= header]
