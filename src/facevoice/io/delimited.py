"""The one reader of delimited text: sheets, AVA annotations, landmark and AU tables.

It takes tables as people and spreadsheets save them. The array libraries load on first use, so
that a command which only names this module starts at once.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facevoice.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from facevoice.io.cells import Block

SUFFIXES = (".csv", ".tsv", ".txt")
HEADER_WITHIN_LINES = 50
TOTALS = r"(?:(?:grand )?totals?|sum|average|mean):?"
"""How a spreadsheet's last row says that it is no data."""
_DELIMITERS = ";\t|,"  # The comma loses a tie, since it may be a decimal mark.
_HEADER_WITHIN_CHARACTERS = 1 << 20
_TOTALS_ROW = re.compile(rf'[\s,;|"]*{TOTALS}[ "]*[,;\t|]', re.IGNORECASE)


def column_key(name: str) -> str:
    """What is left of a column's name without its letter case and word separators."""
    return re.sub(r"[\s_-]+", "", name.lower())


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
        for block in self._blocks(range(len(self.names))):
            columns = (column.to_pylist() for column in block.cells.columns)
            for line, *cells in zip(block.lines.tolist(), *columns, strict=True):
                if any(cells) and cells != self.names:  # Joined files repeat their header.
                    yield line, cells

    def numbers(
        self, columns: Sequence[str], text: Sequence[str] = (), *, keep_empty: bool = False
    ) -> pd.DataFrame:
        """`columns` as floats (NaN where empty) and `text` as strings, indexed by line.

        Rows with nothing in these columns are left out, unless `keep_empty`. So is a last row that
        stops short of all the others, which `attrs["cut_off"]` counts (0 or 1), or holds totals.
        """
        import pandas as pd

        chunks = list(self.chunks(columns, text, keep_empty=keep_empty))
        frame = pd.concat(chunks)
        frame.attrs["cut_off"] = chunks[-1].attrs["cut_off"]
        return frame

    def chunks(
        self, columns: Sequence[str], text: Sequence[str] = (), *, keep_empty: bool = False
    ) -> Iterator[pd.DataFrame]:
        """The rows of `numbers`, from about 8 MB of the file at a time.

        There is at least one chunk. Any may be empty, and only the last can count a row as cut off.
        """
        import numpy as np
        import pandas as pd

        from facevoice.io.numbers import NumberReader

        positions = {name: self.position(name) for name in [*columns, *text]}
        columns = [name for name in dict.fromkeys(columns) if name not in text]
        numbers = NumberReader(self.path, columns)
        # The first two columns help to tell a repeated header from data.
        read = sorted({*positions.values(), *range(min(2, len(self.names)))})
        for block, cut_off in self._data_blocks(read):
            cells = {name: block.cells[str(at)] for name, at in positions.items()}
            values = numbers.convert([cells[name] for name in columns], block.lines)
            frame = pd.DataFrame(values, pd.Index(block.lines, name="line"), columns, copy=False)
            filled = ~np.isnan(values).all(axis=1)
            for name in text:
                frame[name] = pd.array(cells[name], dtype="string[pyarrow]")
                filled |= (frame[name] != "").to_numpy(bool)
            frame.attrs["cut_off"] = int(cut_off)
            yield frame if keep_empty or filled.all() else frame[filled]

    def _blocks(self, positions: Sequence[int]) -> Iterator[Block]:
        from facevoice.io.cells import BlockReader

        reader = BlockReader(self.path, self.delimiter, len(self.names), positions)
        try:
            yield from reader.blocks(self.first_line)
        except UnicodeDecodeError:
            raise _not_utf8(self.path) from None

    def _data_blocks(self, positions: Sequence[int]) -> Iterator[tuple[Block, bool]]:
        """Blocks less repeated headers, totals and a cut-off row, and whether there was one."""
        narrowest = len(self.names)
        for block in self._blocks(positions):
            is_data, cut_off = ~self._repeats_header(block), False
            if block.ending:
                last = max(len(block.lines) - block.ending.count("\n"), 0)
                is_totals = bool(_TOTALS_ROW.match(block.ending))
                is_narrowest = block.widths[last] < block.widths[:last].min(initial=narrowest)
                cut_off = is_narrowest and block.lines[last] > self.first_line and not is_totals
                if cut_off or is_totals:
                    is_data[last:] = False
            narrowest = block.widths.min(initial=narrowest)
            if not is_data.all():
                block = block._replace(
                    cells=block.cells.filter(is_data), lines=block.lines[is_data]
                )
            yield block, cut_off

    def _repeats_header(self, block: Block) -> np.ndarray:
        """Which rows are the header again, as where files were joined."""
        import numpy as np
        import pyarrow.compute as pc

        repeats = np.ones(len(block.lines), bool)
        for at, column in zip(block.cells.column_names, block.cells.columns, strict=True):
            if not repeats.any():
                break
            unmarked = pc.utf8_ltrim(column, "\N{BYTE ORDER MARK}")
            repeats &= pc.equal(pc.utf8_lower(unmarked), self.names[int(at)].lower()).to_numpy()
        return repeats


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
    from facevoice.io.cells import split_line

    # An unrelated file need not be UTF-8 to be passed over; reading rows is strict.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = file.read(_HEADER_WITHIN_CHARACTERS)
    if "\0" in top:
        raise _not_utf8(path)
    for line, row in enumerate(top.split("\n", HEADER_WITHIN_LINES)[:HEADER_WITHIN_LINES], 1):
        present = [delimiter for delimiter in _DELIMITERS if delimiter in row]
        absent = [delimiter for delimiter in _DELIMITERS if delimiter not in row]
        for delimiter in sorted(present, key=row.count, reverse=True) + absent[:1]:
            if any(cells := split_line(row, delimiter)):
                yield line, delimiter, cells


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path}: this is not UTF-8 text. Save the table as 'CSV UTF-8'.")
