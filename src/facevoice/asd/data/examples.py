"""Which tracks a model is fitted on, picked on and reported on, and with whose sound."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facevoice.asd.data.store import TrackStore
from facevoice.asd.settings import AsdSettings
from facevoice.errors import InputError, TooLittleData
from facevoice.stats.splits import assign_folds, hold_out

_DRAWS = 24


@dataclass(frozen=True)
class Example:
    """A track's face with a sound: its own, or another track's as a negative."""

    track: int
    dubbed_by: int | None
    swap: int
    """The track whose sound takes its place in the control."""

    def labels(self, store: TrackStore) -> np.ndarray:
        return store.read(self.track, "labels") & (self.dubbed_by is None)

    def sound(self, store: TrackStore, column: str) -> np.ndarray:
        if self.dubbed_by is None:
            return store.read(self.track, column)
        return borrow_sound(store, self.track, self.dubbed_by, column)


def borrow_sound(store: TrackStore, track: int, donor: int, column: str) -> np.ndarray:
    """A donor's sound, repeated or cut to a track's length. A lone track's own is moved by half."""
    rows = store.read(donor, column)
    if donor == track:
        return np.roll(rows, len(rows) // 2, axis=0)
    return rows.take(np.arange(store.rows[column][track]), axis=0, mode="wrap")


def groups_of(tracks: pd.DataFrame) -> np.ndarray:
    """What must stay on one side of a split: the person, or where that is unknown the video."""
    return tracks["person"].fillna(tracks["video"]).to_numpy(str)


def _amounts(tracks: pd.DataFrame) -> np.ndarray | None:
    """Strata that spread people with much and with little video over both sides of a split."""
    if tracks["person"].isna().all():
        return None
    frames = tracks.groupby(groups_of(tracks))["times_rows"].transform("sum")
    return np.rint(np.log10(frames.to_numpy() / frames.max()))


def _open_to_choice(tracks: pd.DataFrame, split: pd.Series) -> pd.DataFrame:
    """The tracks that may be taken out of training: those with no given split, if enough are."""
    train = tracks[split == "train"]
    unassigned = train[train["split"].isna()]
    return unassigned if len(set(groups_of(unassigned))) >= 2 else train


def _splits(tracks: pd.DataFrame, settings: AsdSettings, seed: int) -> pd.Series:
    """Each track's part: train, pick, val or test."""
    split = tracks["split"].fillna("train").astype(object)
    if tracks["model_labelled"].any() and (split == "test").any():
        # A sheet's test people have labels, so they take the place that val has in AVA.
        return split.replace({"val": "pick", "test": "val"})
    train = _open_to_choice(tracks, split)
    if not (split == "val").any() and len(train):
        count = min(settings.folds, len(set(groups_of(train))))
        if settings.fold >= count:
            raise InputError(f"asd.fold is {settings.fold}, of {count} folds from 0. Lower it.")
        folds = assign_folds(groups_of(train), count, seed=seed, strata=_amounts(train))
        split[train.index[folds == settings.fold]] = "val"
    return split


def _refuse_shared_people(parts: dict[str, pd.DataFrame], used: list[str]) -> None:
    learned_from = pd.concat([parts[name]["person"] for name in used]).dropna()
    if shared := set(learned_from) & set(parts["val"]["person"]):
        raise TooLittleData(
            f"The sheet's split tests {len(shared)} of the people whom it also trains or picks "
            "on, so a score would say nothing of new faces. Keep each person in one split, or "
            "remove the split column for folds over people."
        )


def _draw_donors(tracks: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """For each track, another with other speech: by the same person if there is one."""
    video, _ = pd.factorize(tracks["video"])
    person, _ = pd.factorize(tracks["person"])
    start, end = tracks["start"].to_numpy(), tracks["end"].to_numpy()
    speaking = np.flatnonzero(tracks["positives"])
    by_person = pd.Series(speaking).groupby(person[speaking]).indices
    donors = np.arange(len(tracks))
    for track in range(len(tracks)):
        own = speaking[by_person.get(person[track], [])] if person[track] >= 0 else speaking[:0]
        for pool in filter(len, (own, speaking)):
            drawn = rng.choice(pool, _DRAWS)
            apart = (start[drawn] > end[track]) | (end[drawn] < start[track])
            if len(fitting := drawn[(video[drawn] != video[track]) | apart]):
                donors[track] = fitting[0]
                break
    return tracks.index.to_numpy()[donors]


def make_examples(tracks: pd.DataFrame, seed: int) -> list[Example]:
    """The tracks as they are, and each model-labelled one again, dubbed from among them."""
    rng = np.random.default_rng(seed)
    donors, others = _draw_donors(tracks, rng), _draw_donors(tracks, rng)
    examples = []
    for track, donor, other, dub in zip(
        tracks.index, donors, others, tracks["model_labelled"], strict=True
    ):
        examples.append(Example(track, None, donor))
        if dub:
            examples.append(Example(track, donor, other))
    return examples


def assign_parts(
    store: TrackStore, settings: AsdSettings, seed: int, *, training: bool = True
) -> dict[str, pd.DataFrame]:
    """The tracks to `train` on, to `pick` on, to report on (`val`), and to predict (`test`)."""
    tracks = store.tracks
    if tracks.empty:
        raise TooLittleData(
            "No recording shows one face of a known person with sound. Add videos in which people "
            "speak, or give a data set in AVA's format with ava=DIR."
        )
    found, needed = len(set(groups_of(tracks))), 3 if settings.pick_on == "holdout" else 2
    if training and found < needed:
        raise TooLittleData(
            f"Training, picking and testing need {needed} people or videos with a face and sound, "
            f"and there are only {found}. Add more, or evaluate a model with asd.checkpoint=FILE."
        )
    split = _splits(tracks, settings, seed)
    if training and settings.pick_on == "holdout" and not (split == "pick").any():
        train = _open_to_choice(tracks, split)
        held = hold_out(groups_of(train), settings.holdout, seed=seed, strata=_amounts(train))
        split[train.index[held]] = "pick"
    parts = {name: tracks[split == name] for name in ("train", "pick", "val", "test")}
    if settings.pick_on == "val":
        parts["pick"] = parts["val"]
    if training:
        _refuse_shared_people(parts, ["train"] if settings.pick_on == "val" else ["train", "pick"])
    for name, purpose in {"train": "training", "pick": "picking", "val": "testing"}.items():
        used = training or (name == "val" and parts["test"].empty)
        if used and not parts[name]["positives"].any():
            raise TooLittleData(
                f"No face speaks in the videos that are left for {purpose}. "
                "Add videos of more people speaking."
            )
    return parts
