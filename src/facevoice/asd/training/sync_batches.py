"""Batches of whole tracks, for training `sync`."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from facevoice.asd.data.faces import RATE, resample, step_times
from facevoice.asd.data.store import TrackStore
from facevoice.asd.models.sync_network import SyncNetwork
from facevoice.asd.settings import SyncSettings
from facevoice.asd.training import augment
from facevoice.asd.training.sync_loss import sync_loss
from facevoice.errors import TooLittleData

_FEWEST_BATCHES = 50
_SHORTEST, _LONGEST = 12, 100
"""Steps that a track needs in order to be trained on, and the most that are taken at once."""
_OF_THE_SOUND = ("mel", "whisper", "speech", "heard")
_SPREAD_TRACKS = 200
_SLOWEST, _FASTEST = 0.8, 1.3
_FASTEST_LISTENER = 0.15  # Speech at this speed looks like smiling or swallowing.
_NOISY_SHARE, _SLOW_CAMERA_SHARE, _ONE_VIEW_SHARE = 0.6, 0.2, 0.15


class SyncBatches:
    def __init__(self, store: TrackStore, tracks: pd.DataFrame, settings: SyncSettings) -> None:
        tracks = tracks[tracks["mel_rows"] >= _SHORTEST]
        if tracks.empty:
            raise TooLittleData("No track to train on lasts half a second. Add longer videos.")
        self.store, self.settings = store, settings
        self.pixels = ("mouths", "crops") if settings.size == "large" else ("mouths",)
        self.tracks, self.steps = tracks.index.to_numpy(), tracks["mel_rows"].to_numpy()
        self.videos, _ = pd.factorize(tracks["video"])
        # People count nearly alike, however much video each has.
        by_person = tracks.groupby("person")["mel_rows"].transform("sum").fillna(1).to_numpy()
        share = self.steps / by_person**0.6
        once = max(self.steps.sum() / settings.batch_frames, _FEWEST_BATCHES)
        frames = (settings.batches_per_epoch or once) * settings.batch_frames
        self.turns = frames * share / share.sum() / self.steps.clip(max=_LONGEST)

    def whisper_spread(self) -> Tensor:
        """The usual spread of each of Whisper's channels within a track."""
        sample = self.tracks[:: 1 + len(self.tracks) // _SPREAD_TRACKS]
        variances = [self.store.read(t, "whisper").var(axis=0, dtype=np.float32) for t in sample]
        return torch.from_numpy(np.mean(variances, axis=0)[:-1] + 1e-4).sqrt()

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of tracks of about one length, to be cut to the shortest."""
        turns = np.diff((np.cumsum(self.turns) + rng.random()).astype(int), prepend=0)
        drawn = np.repeat(np.arange(len(self.tracks)), turns)
        lengths = self.steps[drawn].clip(max=_LONGEST)
        order = np.argsort(lengths * rng.uniform(0.7, 1.3, len(drawn)))
        numbers = (np.cumsum(lengths[order]) - 1) // self.settings.batch_frames
        batches = np.split(drawn[order], np.flatnonzero(np.diff(numbers)) + 1)
        return [rng.permutation(batches[index]) for index in rng.permutation(len(batches))]

    def _read(self, track: int, first: int, noisy: bool, length: int) -> dict[str, np.ndarray]:
        rows, times = slice(first, first + length), self.store.read(track, "times")
        steps = step_times(times)[rows]
        start, stop = np.searchsorted(times, steps[[0, -1]])
        face = self.store.face(track, self.pixels, slice(max(start - 1, 0), stop + 1))
        columns = {name: name for name in (*_OF_THE_SOUND, "talking")}
        if noisy:
            columns["whisper"] = "noisy_whisper"
        item = {name: self.store.read(track, column, rows) for name, column in columns.items()}
        item["lips"], item["meshed"] = resample(face.times, face.lips, steps)
        assert face.mouths is not None
        item["mouths"], item["seen"] = resample(face.times, face.mouths, steps)
        if face.crops is not None:
            nearest = np.interp(steps, face.times, np.arange(len(face.times))).round()
            item["crops"] = face.crops[nearest.astype(int)]
        return item | {"start": steps[0]}

    def load(self, chosen: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
        length = min(self.steps[chosen].min(), _LONGEST)
        firsts = rng.integers(self.steps[chosen] - length + 1)
        noisy = rng.random(len(chosen)) < _NOISY_SHARE * self.settings.augment
        drawn = zip(self.tracks[chosen], firsts, noisy, strict=True)
        items = [self._read(*each, length) for each in drawn]
        batch = {name: np.stack([item[name] for item in items]) for name in items[0]}
        start, video = batch.pop("start"), self.videos[chosen]
        overlap = abs(start - start[:, None]) < length / RATE
        return batch | {"same_sound": overlap & (video == video[:, None])}

    def loss(self, model: SyncNetwork, batch: dict[str, Tensor]) -> Tensor:
        same_sound = batch["same_sound"]
        faces = {name: x.float() for name, x in batch.items() if name != "same_sound"}
        sounds = {name: faces.pop(name) for name in _OF_THE_SOUND}
        if self.settings.augment:
            with torch.autocast(same_sound.device.type, enabled=False):
                faces, sounds = _change_speeds(faces, sounds)
                faces, sounds["mel"] = _vary_faces(faces), augment.vary_voice(sounds["mel"])
        return sync_loss(model, faces, sounds | {"same_sound": same_sound})


def _change_speeds(
    faces: dict[str, Tensor], sounds: dict[str, Tensor]
) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """Each track at its own speed, and half of the faces again, slowed down to listeners."""
    talking = faces["talking"]
    length = int((talking.shape[1] - 1) / _FASTEST) + 1
    places = augment.random_places(talking, length, _SLOWEST, _FASTEST)
    steps_a_frame = augment.uniform(places, 1.3, 2)
    held = (places / steps_a_frame).round() * steps_a_frame
    shown = torch.where(augment.sometimes(places, _SLOW_CAMERA_SHARE), held, places)
    slowed = augment.random_places(talking[: len(talking) // 2], length, 0, _FASTEST_LISTENER)
    played = {
        name: torch.cat([augment.play(x, shown), augment.play(x[: len(slowed)], slowed)])
        for name, x in faces.items()
    }
    played["talking"][len(talking) :] = 0
    return played, {name: augment.play(x, places) for name, x in sounds.items()}


def _vary_faces(faces: dict[str, Tensor]) -> dict[str, Tensor]:
    # Either view must do alone: a turned face has no mesh, and a caller may have no pixels.
    draw = augment.uniform(faces["seen"], 0, 1)
    meshed = (faces["meshed"] > 0.999) & (draw > _ONE_VIEW_SHARE)
    seen = (faces["seen"] > 0.999) & ((draw < 1 - _ONE_VIEW_SHARE) | ~meshed)
    varied = {
        "lips": augment.vary_lips(faces["lips"]),
        "mouths": augment.vary_mouths(faces["mouths"], meshed[..., 0]),
        "meshed": meshed.float(),
        "seen": seen.float(),
    }
    if "crops" in faces:
        varied["crops"] = augment.vary_crops(faces["crops"])
    return faces | varied
