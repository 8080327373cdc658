"""What an analysis found, as it is handed to the step that puts it into words and figures.

The file is a pickle that can hold nothing but data: numbers, text, arrays, tables and our own
records. Reading it runs no code from it.
"""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from facevoice.errors import InputError, TooLittleData

FINDINGS = "findings.pickle"
_SKIPPED = "skipped"


def _frame(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    series = {place: pd.Series(own, index, own.dtype) for place, own in enumerate(columns)}
    return pd.DataFrame(series, index).set_axis(names, axis="columns")


def _multi_index(levels: list[pd.Index]) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays(levels)


def _values(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


class _Writer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pandas' own pickles call into its internals, which no short list could allow."""
        match value:
            case pd.DataFrame():
                columns = [_values(column) for _, column in value.items()]
                return _frame, (columns, value.index, value.columns)
            case pd.Series():
                return pd.Series, (_values(value), value.index, str(value.dtype), value.name)
            case pd.MultiIndex():
                return _multi_index, (list(map(value.get_level_values, range(value.nlevels))),)
            case pd.Index():
                return pd.Index, (_values(value), str(value.dtype), False, value.name)
            case pd.Categorical():
                return pd.Categorical, (value.tolist(), value.categories, value.ordered)
            case pd.api.extensions.ExtensionArray():
                return pd.array, (value.to_numpy(object, na_value=None), str(value.dtype))
        return NotImplemented


_BUILDERS: list[Any] = [
    *[_frame, _multi_index, pd.Series, pd.Index, pd.Categorical, pd.array],
    *[range, type(Path()), Path, np.dtype, np.ndarray],
    # NumPy has no public names for the functions that rebuild its arrays and scalars.
    *(example.__reduce__()[0] for example in (np.zeros(1), np.float64(0))),
]
_ALLOWED = {(builder.__module__, builder.__name__) for builder in _BUILDERS}


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _ALLOWED:
            return super().find_class(module, name)
        if module.startswith("facevoice.") and "__main__" not in module and "." not in name:
            found = super().find_class(module, name)
            if is_dataclass(found) or (type(found) is type and issubclass(found, tuple)):
                return found
            if isinstance(found, type) and issubclass(found, BaseModel):
                return found
        raise pickle.UnpicklingError(f"it names {module}.{name}, which is not data")


@contextmanager
def open_findings(folder: Path) -> Iterator[dict[str, Any]]:
    """Collect an analysis's findings by name. On `TooLittleData`, its reason is kept instead."""
    folder.mkdir(parents=True, exist_ok=True)
    findings: dict[str, Any] = {}
    try:
        yield findings
    except TooLittleData as reason:
        findings = {_SKIPPED: str(reason)}
    with (folder / FINDINGS).open("wb") as file:
        _Writer(file, protocol=4).dump(findings)


def read_findings(folder: Path) -> dict[str, Any]:
    """Raises `TooLittleData` again if the analysis was skipped."""
    with (folder / FINDINGS).open("rb") as file:
        try:
            findings = _Reader(file).load()
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(f"{file.name}: {error}. Delete its folder, and run again.") from None
    if isinstance(reason := findings.get(_SKIPPED), str):
        raise TooLittleData(reason)
    return findings
