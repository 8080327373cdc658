"""Finds the data sets in a folder of tables, and reads them into one set of rows."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from facevoice.au.columns import AuColumns, has_aus
from facevoice.au.pairing import KEYS, read_pair
from facevoice.au.settings import AuSettings, DatasetSettings
from facevoice.errors import InputError
from facevoice.face.landmark_tables import has_landmarks, landmark_source, read_landmark_rows
from facevoice.io.delimited import SUFFIXES, Table, find_table
from facevoice.io.folders import walk

_HALF_OF_PAIR = re.compile(r"(?:(.*)[_ -])?(labels|landmarks)", re.IGNORECASE)
_SUBJECT = ("subject", "subject_id", "participant", "person")
_VIDEO = ("video", "video_id", "input")
_TEXT = (*_SUBJECT, *_VIDEO, "face_id")


@dataclass(frozen=True)
class AuData:
    """Every usable row of every data set, in the order of the tables."""

    names: list[str]
    """The AUs that some table codes."""
    aus: np.ndarray
    """(rows, AUs), from 0 to 1, NaN where not coded."""
    landmarks: np.ndarray
    """(rows, 136): the x values, then the y values."""
    dataset: np.ndarray
    """Each row's place in `datasets`."""
    group: np.ndarray
    """A number for the row's subject, or else its video; -1 where neither is known."""
    face: np.ndarray
    """A number for the rows that are centred together: one subject's, or else one data set's."""
    datasets: pd.DataFrame
    """A row a data set: its name, the rows kept, and the rows dropped by reason."""
    ignored_files: int


@dataclass(frozen=True)
class _Source:
    name: str
    labels: Table
    landmarks: Table


def read_au_tables(folder: Path, settings: AuSettings) -> AuData:
    sources, ignored = _find_sources(folder)
    parts = [
        _read(source, settings, coding)
        for source, coding in zip(sources, _codings(sources, settings), strict=True)
    ]
    aus, landmarks, people, counts = map(list, zip(*parts, strict=True))
    values = np.concatenate(aus)
    coded = ~np.isnan(values).all(axis=0)
    if not coded.any():
        raise InputError(
            f"{folder}: no row has both a face and a value for any of {', '.join(settings.aus)}. "
            "Check the tables, or set au.aus to the AUs that they code."
        )
    dataset = np.repeat(np.arange(len(parts)), list(map(len, aus)))
    who = pd.concat(people, ignore_index=True).assign(dataset=dataset)
    return AuData(
        names=[name for name, has in zip(settings.aus, coded, strict=True) if has],
        aus=np.ascontiguousarray(values[:, coded]),
        landmarks=np.concatenate(landmarks),
        dataset=dataset,
        group=_groups(who),
        face=_faces(who),
        datasets=pd.DataFrame(counts),
        ignored_files=ignored,
    )


def _find_sources(folder: Path) -> tuple[list[_Source], int]:
    sources: list[_Source] = []
    halves: dict[str, tuple[str, dict[str, Table]]] = {}
    ignored = 0
    for path in sorted(folder / name for name, _ in walk(folder)):
        table = None
        if path.suffix.lower() in SUFFIXES:
            table = find_table(path, _is_header)
        name = path.relative_to(folder).with_suffix("")
        if table and has_aus(table.names) and has_landmarks(table.names):
            sources.append(_Source(name.as_posix(), table, table))
        elif table and (half := _HALF_OF_PAIR.fullmatch(name.name)):
            dataset = name.with_name(half[1] or half[2].lower().replace("landmarks", "labels"))
            pair = halves.setdefault(dataset.as_posix().lower(), (dataset.as_posix(), {}))[1]
            kind = "labels" if has_aus(table.names) else "landmarks"
            if pair.setdefault(kind, table) is not table:
                raise InputError(f"{path} and {pair[kind].path} both hold {kind}. Remove one.")
        else:
            ignored += 1
    for dataset_name, pair in halves.values():
        for kind in {"labels", "landmarks"} - set(pair):
            raise InputError(
                f"{next(iter(pair.values())).path}: found no table of {kind} to go with it. Add "
                f"{dataset_name}_{kind}.csv, with its column names in a header."
            )
        sources.append(_Source(dataset_name, pair["labels"], pair["landmarks"]))
    if not sources:
        raise InputError(
            f"{folder}: none of its {ignored} files has AU columns (AU01, ...) and landmark "
            "columns (x_0..x_67, y_0..y_67). Give CSV tables with both, or pairs named "
            "NAME_labels.csv and NAME_landmarks.csv."
        )
    return sorted(sources, key=lambda source: source.name), ignored


def _is_header(names: list[str]) -> bool:
    return has_landmarks(names) or has_aus(names)


def _codings(sources: list[_Source], settings: AuSettings) -> list[DatasetSettings]:
    """Each data set's settings: those under its name or one of its folders', else under `all`."""
    given = {name.lower(): coding for name, coding in settings.datasets.items()}
    keys = [[*reversed(source.name.lower().split("/")), "all"] for source in sources]
    for unknown in sorted(set(given).difference(*keys)):
        known = ", ".join(source.name for source in sources[:10])
        raise InputError(f"au.datasets.{unknown} matches no data set. Use one of: all, {known}.")
    default = DatasetSettings()
    return [next((given[key] for key in own if key in given), default) for own in keys]


def _read(
    source: _Source, settings: AuSettings, coding: DatasetSettings
) -> tuple[np.ndarray, np.ndarray, pd.DataFrame, dict[str, object]]:
    columns = AuColumns(source.labels, source.name, settings.aus, coding)
    numbers = list(columns.names.values())
    if source.labels is source.landmarks:
        rows = read_landmark_rows(source.landmarks, numbers, _TEXT)
    else:
        rows = read_pair(source.labels, source.landmarks, numbers, [*dict.fromkeys(_TEXT + KEYS)])
    aus = columns.values(rows.other[rows.detected])
    coded = ~np.isnan(aus).all(axis=1)
    kept = np.flatnonzero(rows.detected)[coded]
    other = rows.other.iloc[kept]
    people = pd.DataFrame(
        {
            "subject": _first_filled(other, _SUBJECT).str.casefold(),
            "video": _first_filled(other, _VIDEO),
            "face_id": _first_filled(other, ["face_id"]),
        }
    )
    if landmark_source(source.landmarks) == "openface":  # OpenFace writes a file for each video.
        people["video"] = people["video"].replace("", f"/{source.name}")
    counts = {
        "name": source.name,
        "rows": len(kept),
        "failed_detections": int((~rows.detected).sum()),
        "without_aus": int((~coded).sum()),
        "cut_off": rows.cut_off,
    }
    return aus[coded], rows.points.transpose(0, 2, 1)[kept].reshape(-1, 136), people, counts


def _first_filled(rows: pd.DataFrame, names: tuple[str, ...] | list[str]) -> pd.Series:
    values = pd.Series("", rows.index, dtype="string")
    for name in filter(rows.columns.__contains__, names):
        values = values.where(values != "", rows[name])
    return values


def _groups(who: pd.DataFrame) -> np.ndarray:
    """One name in two tables counts as one subject or video, which errs on the safe side."""
    subject, video = who["subject"].replace("", None), who["video"].replace("", None)
    if subject.nunique(dropna=False) == 1:
        return pd.factorize(video, sort=True)[0]
    return pd.factorize(("subject " + subject).fillna("video " + video), sort=True)[0]


def _faces(who: pd.DataFrame) -> np.ndarray:
    """Centring would wipe out a lone row, so such rows are pooled by data set, and then overall."""
    face = who.groupby(["dataset", "subject", "face_id"]).ngroup().to_numpy()
    for pool in (who["dataset"].to_numpy(), 0):
        alone = np.bincount(face)[face] == 1
        face = np.where(alone, face.max() + 1 + pool, face)
    return np.unique(face, return_inverse=True)[1]
