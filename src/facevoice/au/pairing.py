"""Matches the rows of a table of labels with those of a table of landmarks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from facevoice.errors import InputError
from facevoice.face.landmark_tables import LandmarkRows, column_named, read_landmark_rows
from facevoice.io.delimited import Table

KEYS = ("subject", "video", "input", "frame", "url", "image", "file", "id")


def read_pair(
    labels: Table, landmarks: Table, numbers: Sequence[str], text: Sequence[str]
) -> LandmarkRows:
    """The landmarks, with the labels' columns in `other`, indexed by the labels' lines.

    Rows pair by position, or by the key columns that both tables have.
    """
    own = {column: name for name in text if (column := column_named(labels, name))}
    coded = labels.numbers(numbers, list(own), keep_empty=True)
    faces = read_landmark_rows(landmarks, (), text, keep_empty=True)
    cut_off = np.array([coded.attrs["cut_off"], faces.cut_off])
    coded = coded.rename(columns=own)
    filled = [_filled(coded), _filled(faces.other) | ~np.isnan(faces.points).all(axis=(1, 2))]
    left, right = _by_position(filled, cut_off) or _refuse_lengths(labels, landmarks, coded, faces)
    coded, beside = coded.iloc[left], faces.other.iloc[right]
    keys = [key for key in KEYS if key in coded and key in beside]
    order = _by_key(coded[keys], beside[keys], labels, landmarks)
    only_beside = beside.drop(columns=coded.columns, errors="ignore").iloc[order]
    other = pd.concat([coded, only_beside.set_axis(coded.index)], axis=1)
    used = filled[0][left] | filled[1][right[order]]
    right = right[order][used]
    return LandmarkRows(faces.points[right], faces.detected[right], other[used], cut_off.max())


def _filled(rows: pd.DataFrame) -> np.ndarray:
    return rows.replace("", None).notna().any(axis=1).to_numpy(bool)


def _by_position(filled: list[np.ndarray], cut_off: np.ndarray) -> list[np.ndarray] | None:
    """The rows of each table that pair up.

    An empty row opposite a filled one is a failed detection or an uncoded face. Only if the
    lengths differ are empty rows taken for spacing: first those at the end, then all.
    """
    every = [np.arange(len(rows)) for rows in filled]
    nonempty = [np.flatnonzero(rows) for rows in filled]
    end = max(rows.max(initial=-1) + 1 for rows in nonempty)
    for left, right in (every, [rows[:end] for rows in every], nonempty):
        if len(left) + cut_off[0] == len(right) + cut_off[1]:
            return [left[: len(right)], right[: len(left)]]
    return None


def _refuse_lengths(
    labels: Table, landmarks: Table, coded: pd.DataFrame, faces: LandmarkRows
) -> list[np.ndarray]:
    (_, short), (longer, long) = sorted(
        [(labels, coded), (landmarks, faces.other)], key=lambda pair: len(pair[1])
    )
    line = long.index[min(len(short), len(long) - 1)]
    raise InputError(
        f"{labels.path} has {len(coded)} rows and {landmarks.path} has {len(faces.other)}, so line "
        f"{line} of {longer.path.name} has no partner. Give both a row for every face, with "
        "empty cells where a detection failed."
    )


def _by_key(left: pd.DataFrame, right: pd.DataFrame, labels: Table, landmarks: Table) -> np.ndarray:
    """For each row on the left, its place on the right."""
    differs = (left.to_numpy() != right.to_numpy()).any(axis=1) & _filled(left) & _filled(right)
    if not differs.any():
        return np.arange(len(left))
    wanted, offered = pd.MultiIndex.from_frame(left), pd.MultiIndex.from_frame(right)
    if wanted.is_unique and offered.is_unique and wanted.isin(offered).all():
        return offered.get_indexer(wanted)
    row = differs.argmax()
    raise InputError(
        f"{labels.path}, line {left.index[row]}, and {landmarks.path}, line {right.index[row]}, "
        f"differ in {' or '.join(left.columns)}. List the same faces in both, in the same order."
    )
