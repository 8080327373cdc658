"""CSV files meant for people."""

import re
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d*\.?\d+")


def _as_text(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table in which nothing is taken for a formula by a spreadsheet."""
    safe = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        safe[column] = table[column].astype(object).map(_as_text)
    safe.rename(columns=_as_text).to_csv(path, index=False, lineterminator="\n")
