"""A table's AU columns: which they are, and their values on the scale from 0 to 1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevoice.au.names import au_name
from facevoice.au.settings import DatasetSettings
from facevoice.errors import InputError
from facevoice.io.delimited import Table

# OpenFace marks intensities with _r and presence with _c.
_COLUMN = re.compile(r"(AU[ _-]?\d{1,2})(?:_([rc]))?", re.IGNORECASE)
_USUAL_MISSING_CODES = (9, 999)
_FULL_INTENSITY = 5


def has_aus(names: Sequence[str]) -> bool:
    return any(map(_COLUMN.fullmatch, names))


@dataclass(frozen=True)
class AuColumns:
    """Where one table keeps the wanted AUs, and how it codes them."""

    table: Table
    dataset: str
    wanted: Sequence[str]
    settings: DatasetSettings
    scale_option: str | None = None
    """How the user sets the scale, if not in the config."""

    @property
    def names(self) -> dict[str, str]:
        """The column of each wanted AU that the table has. Intensity goes before presence."""
        found: dict[str, dict[bool, str]] = {}
        for match in filter(None, map(_COLUMN.fullmatch, self.table.names)):
            au, presence = au_name(match[1]), _suffix(match[0]) == "_c"
            earlier = found.setdefault(au, {}).setdefault(presence, match[0])
            if earlier != match[0] and au in self.wanted:
                raise InputError(
                    f"{self.table.path}: {earlier} and {match[0]} are both {au}. Remove one."
                )
        return {au: found[au][min(found[au])] for au in self.wanted if au in found}

    def values(self, rows: pd.DataFrame) -> np.ndarray:
        """(rows, wanted AUs) from 0 to 1, NaN where not coded. `rows` is indexed by line."""
        values = np.full((len(rows), len(self.wanted)), np.nan)
        for au, column in self.names.items():
            scale, codes = self._scale(column), self.settings.missing
            if codes is None:
                codes = [code for code in _USUAL_MISSING_CODES if code > scale]
            given = rows[column].to_numpy()
            given = np.where(np.isin(given, codes), np.nan, given)
            if (outside := np.flatnonzero((given < 0) | (given > scale))).size:
                raise InputError(
                    f"{self.table.path}, line {rows.index[outside[0]]}, column {column}: "
                    f"{given[outside[0]]:g} is outside the scale from 0 to {scale:g}. "
                    f"Correct it, or set {self.scale_option or self._config_keys()}."
                )
            values[:, self.wanted.index(au)] = given / scale
        return values

    def _config_keys(self) -> str:
        key = self.dataset if re.fullmatch(r"[A-Za-z_][\w-]*", self.dataset) else "all"
        return f"au.datasets.{key}.scale, or au.datasets.{key}.missing if it means 'not coded'"

    def _scale(self, column: str) -> float:
        if _suffix(column) == "_c":
            return 1
        graded = _suffix(column) == "_r" or "disfa" in self.dataset.lower()
        return self.settings.scale or (_FULL_INTENSITY if graded else 1)


def _suffix(column: str) -> str:
    return column[-2:].lower()
