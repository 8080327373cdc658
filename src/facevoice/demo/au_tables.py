"""Synthetic AU tables: made-up people whose faces move by known deformations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from facevoice.au.names import PYFEAT_AUS
from facevoice.io.parquet import LANDMARK_COLUMNS

# The image-left half of a face with its eyes 56 apart: x from the midline, y down from the eyes.
# fmt: off
_LEFT_HALF = {
    0: (-60, 0), 1: (-59, 17), 2: (-57, 34), 3: (-53, 50), 4: (-47, 65), 5: (-38, 78),
    6: (-27, 89), 7: (-14, 97), 8: (0, 100),
    17: (-49, -13), 18: (-42, -19), 19: (-32, -21), 20: (-22, -19), 21: (-12, -16),
    27: (0, -1), 28: (0, 10), 29: (0, 21), 30: (0, 32), 31: (-12, 41), 32: (-6, 43), 33: (0, 44),
    36: (-39, 0), 37: (-32, -4), 38: (-24, -4), 39: (-17, 0), 40: (-24, 4), 41: (-32, 4),
    48: (-23, 63), 49: (-14, 58), 50: (-6, 55), 51: (0, 56), 57: (0, 72), 58: (-7, 71),
    59: (-15, 69), 60: (-19, 63), 61: (-7, 62), 62: (0, 62), 66: (0, 64), 67: (-7, 64),
}
_MIRRORED = {
    **{i: 16 - i for i in range(8)}, **{i: 43 - i for i in range(17, 22)}, 31: 35, 32: 34,
    36: 45, 37: 44, 38: 43, 39: 42, 40: 47, 41: 46, 48: 54, 49: 53, 50: 52, 58: 56, 59: 55,
    60: 64, 61: 63, 67: 65,
}
_UPPER_LIP, _LOWER_LIP, _CORNER = (49, 50, 51, 61, 62), (57, 58, 59, 66, 67), (48, 60)
_UPPER_LID, _LOWER_LID, _CHIN = (37, 38), (40, 41), (6, 7, 8)
# What each AU does at its fullest: the points that it moves, and by how much in x and y.
_MOVES: dict[str, list[tuple[Sequence[int], float, float]]] = {
    "AU01": [((20, 21), 0, -7), ((19,), 0, -3)],
    "AU02": [((17, 18), 0, -7), ((19,), 0, -4)],
    "AU04": [((19, 20, 21), 3, 5), ((17, 18), 1, 2)],
    "AU05": [(_UPPER_LID, 0, -3)],
    "AU06": [(_LOWER_LID, 0, -2.5), ((2, 3), -2, -2)],
    "AU07": [(_UPPER_LID, 0, 1.5), (_LOWER_LID, 0, -1.5)],
    "AU09": [((31, 32), -1, -4), ((21,), 1, 3), (_UPPER_LIP, 0, -2)],
    "AU10": [(_UPPER_LIP, 0, -5)],
    "AU11": [((31, 49), -2, -2)],
    "AU12": [(_CORNER, -7, -8), ((49, 59), -3, -3)],
    "AU14": [(_CORNER, -4, 0)],
    "AU15": [(_CORNER, 0, 7), ((49, 59), 0, 2)],
    "AU17": [(_LOWER_LIP + _CHIN, 0, -4), (_UPPER_LIP, 0, -2)],
    "AU20": [(_CORNER, -8, 2), ((49, 59), -4, 1)],
    "AU23": [(_CORNER, 3, 0), ((49, 50, 51), 0, 2), ((57, 58, 59), 0, -2)],
    "AU24": [((49, 50, 51), 0, 2), (_LOWER_LIP, 0, -2)],
    "AU25": [(_LOWER_LIP, 0, 5), (_UPPER_LIP, 0, -1)],
    "AU26": [(_LOWER_LIP + _CHIN, 0, 13), ((4, 5, *_CORNER), 1, 6)],
    "AU28": [((49, 50, 51), 0, 4), ((57, 58, 59), 0, -5)],
    "AU43": [(_UPPER_LID, 0, 7)],
}
# fmt: on
# Pairs in which the second AU often follows the first.
_TOGETHER = [("AU12", "AU06"), ("AU01", "AU02"), ("AU26", "AU25"), ("AU04", "AU07")]
_SUBJECTS = 12


def _both_halves(left: dict[int, tuple[float, float]]) -> np.ndarray:
    points = np.zeros((2, 68))
    for point, (x, y) in left.items():
        points[:, point] = (x if point in _MIRRORED else 0), y
        if point in _MIRRORED:
            points[:, _MIRRORED[point]] = -x, y
    return points.ravel()


def planted_neutral() -> np.ndarray:
    """(136,): the x values, then the y values."""
    return _both_halves(dict(_LEFT_HALF))


def planted_effects() -> np.ndarray:
    """(20, 136): the displacement that each of py-feat's AUs causes at its fullest."""
    moved = [
        {point: (x, y) for points, x, y in _MOVES[au] for point in points} for au in PYFEAT_AUS
    ]
    return np.array([_both_halves(points) for points in moved])


def draw_aus(
    rng: np.random.Generator, rows: int, together: Sequence[tuple[str, str]] = _TOGETHER
) -> np.ndarray:
    """(rows, 20) of 0 and 1. Some AUs are rarer than others, and some go together."""
    active = rng.random((rows, len(PYFEAT_AUS))) < np.resize([0.2, 0.08, 0.14], len(PYFEAT_AUS))
    for leader, follower in together:
        follows = active[:, PYFEAT_AUS.index(leader)] & (rng.random(rows) < 0.7)
        active[:, PYFEAT_AUS.index(follower)] |= follows
    return active * (rng.random((rows, 1)) > 0.15) * 1.0


def film(rng: np.random.Generator, aus: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """(rows, 136) landmarks in pixels, with each subject's own shape, a head pose, and noise."""
    people = subject.max() + 1
    proportions = np.repeat(rng.normal(1, 0.03, (people, 2)), 68, axis=1)
    shapes = planted_neutral() * proportions + rng.normal(0, 0.6, (people, 136))
    faces = shapes[subject] + aus @ planted_effects() + rng.normal(0, 0.15, (len(aus), 136))
    turn_and_size = rng.uniform(1, 3, (len(aus), 1)) * np.exp(
        1j * rng.normal(0, 0.1, (len(aus), 1))
    )
    place = rng.uniform(250, 450, (len(aus), 2)) @ [[1], [1j]]
    points = (faces[:, :68] + 1j * faces[:, 68:]) * turn_and_size + place
    return np.hstack([points.real, points.imag]).round(3)


def write_au_tables(folder: Path, seed: int, rows: int) -> None:
    """Three data sets of `rows` rows in all, with the faults that real ones have."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    sizes = [rows // 4, rows // 4, rows - 2 * (rows // 4)]
    for name, size in zip(["coded", "disfa_style", "detector"], sizes, strict=True):
        subject = np.arange(size) * _SUBJECTS // size
        aus = draw_aus(rng, size)
        if name != "coded":
            aus *= rng.integers(1, 6, aus.shape) / 5
        faces = film(rng, aus, subject)
        faces[rng.random(size) < 0.01] = np.nan
        uncoded: tuple[str, ...] = ()
        if name == "coded":
            aus[rng.random(aus.shape) < 0.005] = 999
        elif name == "disfa_style":
            aus, uncoded = (aus * 5).round(), ("AU07", "AU11", "AU14", "AU24")
        labels = {"subject": np.char.add(f"{name}_", subject.astype(str))}
        labels |= {au: aus[:, at] for at, au in enumerate(PYFEAT_AUS) if au not in uncoded}
        landmarks = dict(zip(LANDMARK_COLUMNS, faces.T, strict=True))
        if name == "detector":
            _write(labels | landmarks, folder / f"{name}.csv")
        else:
            _write(labels, folder / f"{name}_labels.csv")
            _write(landmarks, folder / f"{name}_landmarks.csv")


def _write(columns: dict[str, np.ndarray], path: Path) -> None:
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
