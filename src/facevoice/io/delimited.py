"""The one reader of delimited text: sheets, AVA annotations, landmark and AU tables.

It takes tables as people and spreadsheets save them. NumPy, pandas and Arrow load only when
numbers are asked for, because the Snakefile reads sheets with this module.
"""

from __future__ import annotations

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from facevoice.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SUFFIXES = (".csv", ".tsv", ".txt")
_DELIMITERS = ";\t|,"  # The comma loses a tie, since it may be a decimal mark.
_HEADER_WITHIN_CHARACTERS = 1 << 20
_HEADER_WITHIN_LINES = 50
_TOTALS_WITHIN_BYTES = 1 << 16
_NO_VALUE = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", "None"])
_TOTALS = re.compile(r'[\s,;|"]*((grand )?totals?|average|mean):?[ "]*[,;\t|]', re.IGNORECASE)
# Thousands separators, where a decimal mark or a space leaves no doubt about them.
_GROUPED = re.compile(r"-?\d{1,3}(?:([,.])\d{3})+(?!\1)[,.]\d+|-?\d{1,3}(?:(\s)\d{3})+(?:[,.]\d+)?")
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Table:
    """A table whose header has been found. Its rows are read on demand."""

    path: Path
    names: list[str]
    """The column names, stripped, in their own letter case."""
    delimiter: str
    first_line: int
    """The line after the header, counted from 1."""

    def position(self, name: str) -> int:
        """Where a column is. Two columns of one name are refused only if they are asked for."""
        if name not in self.names:
            raise InputError(f"{self.path}: there is no column {name!r}. Add it to the header.")
        if self.names.count(name) > 1:
            raise InputError(f"{self.path}: two columns are called {name!r}. Rename or remove one.")
        return self.names.index(name)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, as its line and its stripped cells, one for each name."""
        for line, cells in self._records():
            if any(cells):
                yield line, self._fit_to_header(line, cells)

    def numbers(
        self, columns: Sequence[str], text: Sequence[str] = (), *, keep_empty: bool = False
    ) -> pd.DataFrame:
        """`columns` as floats (NaN where empty) and `text` as strings, indexed by line.

        Rows with nothing in these columns are left out, unless `keep_empty`. So is a last row that
        stops short of all the others, which `attrs["cut_off"]` counts (0 or 1), or holds totals.
        """
        import numpy as np

        number_at = {name: self.position(name) for name in columns}
        text_at = {name: self.position(name) for name in text}
        frame = self._read_regular(number_at, text_at)
        if frame is None:
            frame = self._read_by_cell(number_at, text_at)
        if not frame.attrs["cut_off"] and (footer := self._lines_from_totals()):
            frame = frame.iloc[:-footer]
        filled = np.zeros(len(frame), bool)
        for name in number_at:
            values = frame[name].to_numpy()
            filled |= ~np.isnan(values)
            if np.isinf(values).any():
                line = frame.index[np.isinf(values)][0]
                raise self._bad_cell(line, name, "the value is infinite")
        for name in text_at:
            filled |= (frame[name] != "").to_numpy(bool)
        return frame if keep_empty or filled.all() else frame[filled]

    def _lines_from_totals(self) -> int:
        """How many lines at the end are a spreadsheet's row of totals and the empty ones below."""
        with self.path.open("rb") as file:
            file.seek(max(self.path.stat().st_size - _TOTALS_WITHIN_BYTES, 0))
            lines = file.read().splitlines()
        for count, line in enumerate(reversed(lines), 1):
            if line.strip(b' ,;\t|"'):
                return count if _TOTALS.match(line.decode(errors="replace")) else 0
        return 0

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        line, start = self.first_line, self.first_line
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                for _ in range(start - 1):
                    file.readline()
                # The blank line added at the end is a record of its own unless a quote is open.
                reader = csv.reader(
                    chain(file, ["\n"]), delimiter=self.delimiter, skipinitialspace=True
                )
                record = next(reader)
                next_line = start + reader.line_num
                for following in reader:
                    cells = [cell.strip() for cell in record]
                    if cells != self.names:  # Joined files repeat their header.
                        yield line, cells
                    record, line, next_line = following, next_line, start + reader.line_num
                if record:
                    raise csv.Error("unexpected end of data")
        except UnicodeDecodeError:
            raise _not_utf8(self.path) from None
        except csv.Error as error:
            raise InputError(
                f"{self.path}, near line {line}: a cell never ends ({error}). "
                "Close or remove the quotation mark that opens it."
            ) from None

    def _fit_to_header(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.names)
        if any(cells[width:]):
            raise InputError(
                f"{self.path}, line {line}: {len(cells)} cells under {width} column names. "
                f"Name every column, and put quotes around any cell that holds {self.delimiter!r}."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _read_regular(
        self, number_at: dict[str, int], text_at: dict[str, int]
    ) -> pd.DataFrame | None:
        """Arrow's parser, many times as fast, for tables in which nothing is amiss."""
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc
        from pyarrow import csv as arrow_csv

        short_rows: list[arrow_csv.InvalidRow] = []

        def skip_one_short_row(row: arrow_csv.InvalidRow) -> str:
            short_rows.append(row)
            short = row.actual_columns < row.expected_columns and '"' not in row.text
            return "skip" if short and len(short_rows) == 1 else "error"

        types = {str(at): pa.float64() for at in number_at.values()}
        types |= {str(at): pa.string() for at in text_at.values()}
        for decimal_point in "." if self.delimiter == "," else ".,":
            short_rows.clear()
            with suppress(pa.ArrowInvalid), pa.OSFile(str(self.path)) as file:
                cells = arrow_csv.read_csv(
                    file,
                    arrow_csv.ReadOptions(
                        use_threads=False,
                        block_size=8 << 20,
                        skip_rows=self.first_line - 1,
                        column_names=[str(at) for at in range(len(self.names))],
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self.delimiter,
                        ignore_empty_lines=False,
                        invalid_row_handler=skip_one_short_row,
                    ),
                    arrow_csv.ConvertOptions(
                        column_types=types,
                        include_columns=list(types),
                        null_values=list(_NO_VALUE),
                        decimal_point=decimal_point,
                    ),
                )
                break
        else:
            return None
        end = self.first_line + len(cells)
        if short_rows and (short_rows[0].number != end or not len(cells)):
            return None
        texts = {name: pc.utf8_trim_whitespace(cells[str(at)]) for name, at in text_at.items()}
        if any(pc.any(pc.match_substring_regex(t, '^"|\n')).as_py() for t in texts.values()):
            return None  # Arrow misses a quote after a space, and counts rows, not lines.
        values = np.empty((len(number_at), len(cells)))
        for column, at in zip(values, number_at.values(), strict=True):
            column[:] = cells[str(at)].to_numpy()
        return _frame(range(self.first_line, end), number_at, values.T, texts, len(short_rows))

    def _read_by_cell(self, number_at: dict[str, int], text_at: dict[str, int]) -> pd.DataFrame:
        import numpy as np

        lines: list[int] = []
        values = array("d")
        texts: dict[str, list[str]] = {name: [] for name in text_at}
        marks: set[str] = set()
        cut_line = self._cut_off_line()
        for line, cells in self._records():
            if line == cut_line:
                break
            cells = self._fit_to_header(line, cells)
            lines.append(line)
            values.extend(
                self._number(line, name, cells[at], marks) for name, at in number_at.items()
            )
            for name, at in text_at.items():
                texts[name].append(cells[at])
        matrix = np.frombuffer(values).reshape(len(lines), len(number_at))
        return _frame(lines, number_at, matrix, texts, int(cut_line is not None))

    def _cut_off_line(self) -> int | None:
        """The last row's line, if it is narrower than the header and than every other row."""
        widths = [(line, len(cells)) for line, cells in self._records() if any(cells)]
        if len(widths) < 2:
            return None
        line, width = widths.pop()
        return line if width < min(len(self.names), *(other for _, other in widths)) else None

    def _number(self, line: int, name: str, cell: str, marks: set[str]) -> float:
        """One cell's value. `marks` gathers the decimal marks seen so far."""
        if cell in _NO_VALUE:
            return math.nan
        if grouped := _GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1] or grouped[2], "")
        try:
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", "?"))
        except ValueError:
            if cell.lower() in _TRUTH:
                return _TRUTH[cell.lower()]
            raise self._bad_cell(line, name, f"{cell[:40]!r} is not a number") from None
        if "," in cell or "." in cell:
            marks.add("," if "," in cell else ".")
            if len(marks) > 1:
                cause = f"{cell!r} is unclear, since numbers here have both points and commas"
                raise self._bad_cell(line, name, cause)
        return value

    def _bad_cell(self, line: int, name: str, cause: str) -> InputError:
        return InputError(
            f"{self.path}, line {line}, column {name}: {cause}. "
            "Write plain numbers, with one kind of decimal mark and no thousands separator."
        )


def find_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first row that `is_header` accepts; None if none near the top does."""
    for line, delimiter, cells in _top_rows(path):
        if is_header(cells):
            return Table(path, cells, delimiter, line + 1)
    return None


def find_headerless_table(
    path: Path, names: Sequence[str], is_row: Callable[[list[str]], bool]
) -> Table | None:
    """The table that starts at the first row that `is_row` accepts, under the given names."""
    for line, delimiter, cells in _top_rows(path):
        if is_row(cells):
            return Table(path, list(names), delimiter, line)
    return None


def _top_rows(path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """Each of the first lines, split at each delimiter, the split with most cells first."""
    # An unrelated file need not be UTF-8 to be passed over; reading rows is strict.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = file.read(_HEADER_WITHIN_CHARACTERS)
    if "\0" in top:
        raise _not_utf8(path)
    for line, row in enumerate(top.split("\n", _HEADER_WITHIN_LINES)[:_HEADER_WITHIN_LINES], 1):
        for delimiter in sorted(_DELIMITERS, key=row.count, reverse=True):
            try:
                cells = next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            if any(cells := [cell.strip() for cell in cells]):
                yield line, delimiter, cells


def _frame(
    lines: Sequence[int], names: dict[str, int], values: object, texts: dict, cut_off: int
) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(
        values, pd.Index(lines, dtype="int64", name="line"), list(names), copy=False
    )
    for name, column in texts.items():
        frame[name] = pd.array(column, dtype="string[pyarrow]")
    frame.attrs["cut_off"] = cut_off
    return frame


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path}: this is not UTF-8 text. Save the table as 'CSV UTF-8'.")
