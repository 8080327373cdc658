"""Finding the files of a data set in AVA's format, and checking it before any long work."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from facevoice.asd.data.ava_format import (
    BOX,
    KEY,
    LABELS,
    UNKNOWN,
    find_ava_table,
    read_annotations,
)
from facevoice.errors import InputError
from facevoice.io.folders import walk
from facevoice.stats.splits import SPLIT_WORDS

_CROPS, _TRACK_AUDIO = "clips_videos", "clips_audios"
_IMAGES = {".jpg", ".jpeg", ".png"}
_AUDIO = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus"}
_VIDEO = {".mp4", ".mkv", ".webm", ".avi", ".mov", ".mpg", ".mpeg", ".m4v"}


def _portable(name: str) -> str:
    """Windows allows no colon in a name, so a copied data set may have another mark there."""
    return re.sub(r"[:_\-\uf03a]", "_", name)


def _split_named(parts: Iterable[str]) -> str | None:
    words = (word for part in parts for word in re.split(r"[\W_]+", part.lower()))
    return next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), None)


def _per_track(root: Path, name: str) -> dict[tuple[str, str], Path]:
    """What lies at `name/<split>/<video>/<entity>`, by video and entity."""
    paths = sorted((root / name).glob("*/*/*"))
    names = (path.stem if name == _TRACK_AUDIO else path.name for path in paths)
    return {(p.parent.name, _portable(entity)): p for p, entity in zip(paths, names, strict=True)}


def crop_files(folder: Path, times: np.ndarray) -> list[str | None]:
    """The name of each time's image in a track's folder, where names have two decimals."""
    found = {}
    for entry in os.scandir(folder):
        stem, dot, suffix = entry.name.rpartition(".")
        if dot + suffix.lower() in _IMAGES:
            with suppress(ValueError):
                found[f"{float(stem):.2f}"] = entry.name
    return [found.get(f"{time:.2f}") for time in times]


class _Faults:
    """Everything that is wrong, so that one message can say it all."""

    def __init__(self) -> None:
        self._counts: dict[str, int] = defaultdict(int)
        self._examples: dict[str, list[str]] = defaultdict(list)

    def add(self, fault: str, examples: Iterable[object], count: int) -> None:
        if count:
            self._counts[fault] += int(count)
            self._examples[fault] = [*self._examples[fault], *map(str, examples)][:3]

    def raise_any(self, root: Path) -> None:
        lines = [
            f"- {count} {fault} Such as: {'; '.join(self._examples[fault])}"
            for fault, count in self._counts.items()
        ]
        if lines:
            raise InputError("\n".join([f"{root}: this data set can't be used yet.", *lines]))


def _read_tables(root: Path, files: list[Path], faults: _Faults) -> pd.DataFrame:
    tables = []
    for path in files:
        if path.suffix.lower() != ".csv" or path.stem.lower().endswith("_loader"):
            continue
        relative = path.relative_to(root)
        split = _split_named(relative.parts)
        if split is None and find_ava_table(path) is None:
            continue
        rows = read_annotations(path)
        unknown = rows["label"][(rows["code"] == UNKNOWN) & (split != "test")]
        faults.add(
            f"row(s) have an unknown label. Use {', '.join(LABELS)}, or 0, 1, 2.",
            [f"{label!r} in {relative}, line {line}" for line, label in unknown[:3].items()],
            len(unknown),
        )
        tables.append(rows.drop(columns="label").assign(split=split or ""))
    if not sum(map(len, tables)):
        raise InputError(
            f"{root}: no CSV file here has rows in AVA's format. "
            "Put the annotations in csv/, such as csv/train_orig.csv and csv/val_orig.csv."
        )
    return pd.concat(tables, ignore_index=True)


def _merge_dialects(rows: pd.DataFrame, faults: _Faults) -> pd.DataFrame:
    """One row for each face and frame, even if it is given in several dialects."""
    for column, group, fault in (
        ("split", "video_id", "video(s) are in two splits. Keep each in one."),
        ("video_id", "entity_id", "entity id(s) are in two videos. Give each track its own."),
    ):
        pairs = rows[[group, column]].drop_duplicates()
        twice = pairs[group][pairs[group].duplicated()].unique()
        faults.add(fault, twice[:3], len(twice))
    rows = rows.sort_values(["video_id", *KEY, BOX[0]], ignore_index=True)
    repeated = rows.duplicated(["video_id", *KEY])
    clash = rows[repeated & (rows["code"] == 1).diff().fillna(False).astype(bool)]
    faults.add(
        "row(s) have another label in a second file. Remove the outdated file.",
        [f"{row.entity_id} at {row.frame_timestamp}" for row in clash[:3].itertuples()],
        len(clash),
    )
    return rows[~repeated].reset_index(drop=True)


def check_data_set(root: Path) -> pd.DataFrame:
    """Every row, by video, entity and time, with its track's `crops`, `film` and `audio` files.

    Paths are relative to `root`, and empty where they don't apply. `split` is empty if unnamed.
    """
    found = (root / name for name, _ in walk(root, skipping=(_CROPS, _TRACK_AUDIO)))
    faults, files = _Faults(), sorted(found, key=lambda path: (path.parent.parts, path.name))
    rows = _merge_dialects(_read_tables(root, files, faults), faults)
    films = {path.stem: path for path in files if path.suffix.lower() in _VIDEO}
    sounds = films | {path.stem: path for path in files if path.suffix.lower() in _AUDIO}
    crop_folders, track_sounds = _per_track(root, _CROPS), _per_track(root, _TRACK_AUDIO)

    times, boxes = rows["frame_timestamp"].to_numpy(), rows[BOX].to_numpy()
    visible = boxes.clip(0, 1)
    bad_box = ~(visible[:, 2:] > visible[:, :2]).all(axis=1) | (abs(boxes) > 2).any(axis=1)
    tracks = []
    for (video, entity), at in rows.groupby(["video_id", "entity_id"]).indices.items():
        crops, film = crop_folders.get((video, _portable(entity))), None
        names = crop_files(crops, times[at]) if crops and crops.is_dir() else [None] * len(at)
        lacking = times[at][[name is None for name in names]]
        fault = f"crop(s) are missing. Add them under {_CROPS}/, or the video under orig_videos/."
        split = crops and _split_named([crops.parents[1].name])
        if len(lacking) and video in films:
            crops, film, lacking = None, films[video], times[at][bad_box[at]]
            fault = "row(s) have no box to cut. Give x1 < x2 and y1 < y2, from 0 to 1."
        faults.add(fault, [f"{entity} at {time:.2f}" for time in lacking[:3]], len(lacking))
        audio = sounds.get(video) or track_sounds.get((video, _portable(entity)))
        fault = "track(s) have no audio. Add orig_audios/<video>.wav, or the video."
        faults.add(fault, [f"{entity} of {video}"], audio is None)
        paths = [path.relative_to(root).as_posix() if path else "" for path in (crops, film, audio)]
        audio_start = 0.0 if video in sounds else times[at[0]]
        tracks.append((video, entity, *paths, audio_start, split or ""))
    faults.raise_any(root)
    columns = ["video_id", "entity_id", "crops", "film", "audio", "audio_start", "folder_split"]
    rows = rows.merge(pd.DataFrame(tracks, columns=columns))
    rows["split"] = rows["split"].where(rows["split"] != "", rows.pop("folder_split"))
    return rows
