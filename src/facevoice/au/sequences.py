"""The AUs to draw: from the command line, or row by row from a detector's table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from facevoice.au.columns import AuColumns, has_aus
from facevoice.au.names import au_name
from facevoice.au.settings import DatasetSettings
from facevoice.errors import InputError
from facevoice.face.landmark_tables import column_named
from facevoice.io.delimited import find_table


def parse_levels(given: Sequence[str], names: list[str]) -> np.ndarray:
    """A vector from words such as `AU12=1`, `au6=0.5` or `AU4`, which means 1."""
    levels: dict[str, float] = {}
    for word in given:
        spelling, equals, text = word.partition("=")
        au = au_name(spelling)
        if au not in names:
            raise InputError(f"The model has no {au}. Choose from {', '.join(names)}.")
        if au in levels:
            raise InputError(f"{au} is given twice. Give it once.")
        levels[au] = pd.to_numeric(text.replace(",", "."), errors="coerce") if equals else 1
        if not 0 <= levels[au] <= 1:
            raise InputError(f"{word}: give a level from 0 to 1. Divide an intensity by 5.")
    return np.array([levels.get(name, 0.0) for name in names], float)


def from_neutral(levels: np.ndarray, rate: float) -> np.ndarray:
    """Two seconds of frames that ease from the neutral face to `levels` and back."""
    half = max(round(rate), 1)
    return np.sin(np.arange(2 * half) / half * np.pi / 2)[:, None] ** 2 * levels


def read_sequence(
    path: Path, names: list[str], scale: float | None
) -> tuple[np.ndarray, list[str], float | None]:
    """The first face's AUs in each frame, the AUs that the table lacks, and its frame rate.

    Through failed detections the last face stands. AUs that the table lacks stay at rest.
    """
    table = find_table(path, has_aus)
    columns = table and AuColumns(table, path.stem, names, DatasetSettings(scale=scale), "--scale")
    if not table or not columns or not columns.names:
        raise InputError(
            f"{path}: it has no column for any of the model's AUs, such as {names[0]}."
        )
    numbers = {name: column_named(table, name) for name in ("success", "timestamp")}
    text = {name: column_named(table, name) for name in ("face_id", "frame", "input")}
    rows = table.numbers(
        [*columns.names.values(), *filter(None, numbers.values())], [*filter(None, text.values())]
    )
    if text["face_id"] and len(rows):
        rows = rows[rows[text["face_id"]] == rows[text["face_id"]].iloc[0]]
    if text["frame"]:
        rows = rows.drop_duplicates([*filter(None, [*text.values(), numbers["timestamp"]])])
    if numbers["success"]:
        rows.loc[rows[numbers["success"]] == 0, list(columns.names.values())] = np.nan
    values = pd.DataFrame(columns.values(rows)).ffill()
    if values.isna().all(axis=None):
        raise InputError(f"{path}: no row has a detected face with AUs. Check the table.")
    rate = None
    if numbers["timestamp"] and (span := np.ptp(rows[numbers["timestamp"]])) > 0:
        rate = float((len(rows) - 1) / span)
    return values.fillna(0).to_numpy(), [au for au in names if au not in columns.names], rate
