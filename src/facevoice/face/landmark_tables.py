"""Tables with 68 landmarks a row: the output of OpenFace and py-feat, and users' own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from facevoice.errors import InputError
from facevoice.io.delimited import Table, find_table
from facevoice.io.parquet import LANDMARK_COLUMNS

Source = Literal["openface", "pyfeat", "table"]
_LANDMARK = re.compile(r"[xy][_ ]?\d+", re.IGNORECASE)
# A face is at least this many times as wide, in its narrowest direction, as in its widest.
_FLATTEST_FACE = 0.05


@dataclass(frozen=True)
class LandmarkRows:
    """Every complete row of a landmark table, failed detections included."""

    points: np.ndarray
    """(rows, 68, 2), in pixels."""
    detected: np.ndarray
    """False where the detector found no face, whatever numbers the row holds."""
    other: pd.DataFrame
    """The further columns that were asked for and exist, indexed by line."""
    cut_off: int
    """1 if an unfinished last row was left out."""


def has_landmarks(names: Sequence[str]) -> bool:
    """Whether a row looks like the header of a landmark table, complete or not."""
    return sum(bool(_LANDMARK.fullmatch(name)) for name in names) >= 68


def find_landmark_table(path: Path) -> Table | None:
    return find_table(path, has_landmarks)


def column_named(table: Table, *wanted: str) -> str | None:
    """The first of the wanted names that the table has, in whichever case and spacing."""
    present = {_plain(name): name for name in reversed(table.names)}
    return next((present[_plain(name)] for name in wanted if _plain(name) in present), None)


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace(" ", "").replace("-", "")


def landmark_source(table: Table) -> Source:
    """Which program wrote the table, as far as its columns tell."""
    if column_named(table, "success") and column_named(table, "confidence"):
        return "openface"
    return "pyfeat" if column_named(table, "FaceRectX", "FaceScore") else "table"


def landmark_columns(table: Table) -> list[str]:
    """The table's own names for x_0..x_67, then y_0..y_67."""
    spelt: dict[str, list[str]] = {}
    for name in filter(_LANDMARK.fullmatch, table.names):
        spelt.setdefault(_plain(name), []).append(name)
    # Only OpenFace's 3-D points come with Z; its capital X_0 is in millimetres, not pixels.
    if landmark_source(table) == "openface" and "Z_0" in table.names:
        spelt = {key: [name for name in names if name.islower()] for key, names in spelt.items()}
    wanted = LANDMARK_COLUMNS
    if "x0" not in spelt and "x68" in spelt:
        wanted = [f"{axis}_{i}" for axis in "xy" for i in range(1, 69)]
    lacking = [name for name in wanted if not spelt.get(_plain(name))]
    if lacking or "x69" in spelt:
        cause = f"there is no column {lacking[0]}" if lacking else "there are over 68 landmarks"
        raise InputError(
            f"{table.path}: {cause}. Give the 68 iBUG points in pixels, in lower-case columns "
            "x_0..x_67 and y_0..y_67 (OpenFace writes them with -2Dfp)."
        )
    return [max(spelt[_plain(name)]) for name in wanted]


def read_landmark_rows(
    table: Table, numbers: Sequence[str] = (), text: Sequence[str] = (), *, keep_empty: bool = False
) -> LandmarkRows:
    """Read the landmarks, and those of the named columns that exist, under the names given."""
    columns = landmark_columns(table)
    found = {name: column_named(table, name) for name in ["success", "frame", *numbers, *text]}
    own = {name: column for name, column in found.items() if column}
    # A frame number tells a failed detection from an empty row.
    as_text = [own[name] for name in own if name in text or name == "frame" not in numbers]
    as_number = [column for column in own.values() if column not in as_text]
    frame = table.numbers([*columns, *as_number], as_text, keep_empty=keep_empty)
    points = frame[columns].to_numpy().reshape(-1, 2, 68).transpose(0, 2, 1)
    detected = has_extent(points)
    if "success" in own:
        detected &= frame[own["success"]].to_numpy() != 0
    asked = {name: frame[own[name]] for name in [*numbers, *text] if name in own}
    return LandmarkRows(points, detected, pd.DataFrame(asked, frame.index), frame.attrs["cut_off"])


def has_extent(points: np.ndarray) -> np.ndarray:
    """False for rows with gaps, and for fillers such as all zeros or all -1."""
    x, y = points[..., 0], points[..., 1]
    width, height = np.ptp(x, axis=1), np.ptp(y, axis=1)
    zero_filled = ((x == 0) & (y == 0)).sum(axis=1) > 1
    return (np.minimum(width, height) > _FLATTEST_FACE * np.maximum(width, height)) & ~zero_filled
