"""Training `sync` on whole tracks, against dubbed, shifted and muted sound."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from facevoice.asd.data.faces import resample, step_times
from facevoice.asd.data.store import TrackStore
from facevoice.asd.models import sync
from facevoice.asd.models.sync_network import SyncNetwork
from facevoice.asd.models.sync_scorer import LIP_GAIN, mouth_features
from facevoice.asd.settings import SyncSettings
from facevoice.asd.training import augment
from facevoice.errors import TooLittleData

_FEWEST_BATCHES = 50
_SHORTEST, _LONGEST = 12, 150
"""Steps that a track needs in order to be trained on, and the most that are taken at once."""
_DROPOUT = 0.15
_SHARPNESS = 10
_STRETCH = (-2, -1, 0, 1, 2)
"""The frames whose embeddings the contrastive term compares as one."""


def _draw(low: int, high: int) -> int:
    return int(torch.randint(low, high + 1, ()))


def _take_frames(x: Tensor, frames: Tensor) -> Tensor:
    return x.gather(1, frames[..., None].expand(-1, -1, x.shape[2]))


def _contrastive(face: Tensor, voice: Tensor, speaking: Tensor, same_sound: Tensor) -> Tensor:
    """Each stretch of speech must find its partner among other times and other tracks."""
    face, voice = (sync.neighbours(torch, x, _STRETCH) for x in (face, voice))
    face = face * (_SHARPNESS / len(_STRETCH))
    other_times = face @ voice.mT
    other_tracks = face.transpose(0, 1) @ voice.permute(1, 2, 0)
    other_tracks = other_tracks.masked_fill(same_sound, -1e4)
    own = other_times.diagonal(dim1=1, dim2=2)
    losses = [
        other_times.logsumexp(axis).logaddexp(other_tracks.logsumexp(axis).T) - own
        for axis in (1, 2)
    ]
    return ((losses[0] + losses[1]) * speaking).sum() / (2 * speaking.sum().clip(min=1))


def _take_turns(*columns: Tensor) -> Iterator[Tensor]:
    """Random stretches joined in pairs, so that the head learns where one speaker gives way."""
    count, frames = columns[0].shape[:2]
    order = torch.randperm(count, device=columns[0].device)[: count // 2 * 2]
    length = _draw(frames // 2, frames)
    start = _draw(0, frames - length)
    for column in columns:
        yield column[order, start : start + length].reshape(count // 2, 2 * length, -1)


class SyncBatches:
    def __init__(
        self,
        store: TrackStore,
        tracks: pd.DataFrame,
        settings: SyncSettings,
        pixels: tuple[str, ...],
    ) -> None:
        tracks = tracks[tracks["mel_rows"] >= _SHORTEST]
        if tracks.empty:
            raise TooLittleData("No track to train on lasts half a second. Add longer videos.")
        self.store, self.settings, self.pixels = store, settings, pixels
        self.tracks, self.steps = tracks.index.to_numpy(), tracks["mel_rows"].to_numpy()
        self.videos, _ = pd.factorize(tracks["video"])
        # People count towards equally, however much video each has.
        by_person = tracks.groupby("person")["mel_rows"].transform("sum").fillna(1).to_numpy()
        share = self.steps / by_person**0.75
        once = max(self.steps.sum() / settings.batch_frames, _FEWEST_BATCHES)
        frames = (settings.batches_per_epoch or once) * settings.batch_frames
        self.turns = frames * share / share.sum() / self.steps.clip(max=_LONGEST)

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Batches of tracks of about one length, to be cut to the shortest."""
        turns = np.diff((np.cumsum(self.turns) + rng.random()).astype(int), prepend=0)
        drawn = np.repeat(np.arange(len(self.tracks)), turns)
        lengths = self.steps[drawn].clip(max=_LONGEST)
        order = np.argsort(lengths * rng.uniform(0.9, 1.1, len(drawn)))
        numbers = (np.cumsum(lengths[order]) - 1) // self.settings.batch_frames
        batches = np.split(drawn[order], np.flatnonzero(np.diff(numbers)) + 1)
        return [rng.permutation(batches[index]) for index in rng.permutation(len(batches))]

    def _read(self, track: int, first: int, length: int) -> dict[str, np.ndarray]:
        rows, times = slice(first, first + length), self.store.read(track, "times")
        steps = step_times(times)[rows]
        start, stop = np.searchsorted(times, steps[[0, -1]])
        face = self.store.face(track, self.pixels, slice(max(start - 1, 0), stop + 1))
        item = {name: self.store.read(track, name, rows) for name in ("mel", "speech")}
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
        items = [self._read(*at, length) for at in zip(self.tracks[chosen], firsts, strict=True)]
        batch = {name: np.stack([item[name] for item in items]) for name in items[0]}
        start, video = batch.pop("start"), self.videos[chosen]
        overlap = abs(start - start[:, None]) < length / sync.RATE
        return batch | {"same_sound": overlap & (video == video[:, None])}

    def _augment(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        speed = float(torch.empty(()).uniform_(0.75, 1.25))
        batch = {name: augment.change_speed(x.float(), speed) for name, x in batch.items()}
        meshed, seen = (batch["meshed"] > 0.999).float(), (batch["seen"] > 0.999).float()
        # Either view must do alone: a turned face has no mesh, and a caller may have no pixels.
        lost = augment.uniform(meshed, 0, 1)
        if "crops" in batch:
            batch["crops"] = augment.vary_crops(batch["crops"])
        return batch | {
            "lips": augment.vary_lips(batch["lips"]),
            "mouths": augment.vary_mouths(batch["mouths"]),
            "mel": augment.vary_voice(batch["mel"]),
            "meshed": meshed * (lost > 0.15),
            "seen": seen * ((lost < 0.75) | (meshed == 0)),
        }

    def loss(self, model: SyncNetwork, batch: dict[str, Tensor]) -> Tensor:
        same_sound = batch["same_sound"]
        batch = {name: x for name, x in batch.items() if name != "same_sound"}
        device = same_sound.device.type
        with torch.autocast(device, enabled=False):
            batch = self._augment(batch) if self.settings.augment else batch
        weights = dict(model.named_parameters())
        views = [(LIP_GAIN * batch["lips"], batch["meshed"])]
        views.append((mouth_features(torch, batch["mouths"]), batch["seen"]))
        if "crops" in batch:
            views.append((model.read_crops(batch["crops"].float()), batch["seen"]))
        face = sync.embed_face(torch, weights, views, lambda x: dropout(x, _DROPOUT))
        # The last sound is silence.
        mel = torch.cat([batch["mel"], torch.zeros_like(batch["mel"][:1])])
        voice = sync.embed_voice(torch, weights, mel, lambda x: dropout(x, _DROPOUT))
        speaking = batch["speech"].float()
        # Lips part before the sound begins, and close after it.
        moving = sync.window_sum(torch, speaking[..., None], 4, 4)[..., 0].clip(max=1)
        contrastive = _contrastive(face[0], voice[0][:-1], moving, same_sound)
        with torch.autocast(device, enabled=False):
            face_out, voice_out = (torch.cat(x, dim=2).float() for x in (face, voice))
            return contrastive + _decision_loss(weights, face_out, voice_out, speaking, same_sound)


def _decision_loss(
    weights: sync.Weights, face: Tensor, voice: Tensor, speaking: Tensor, same_sound: Tensor
) -> Tensor:
    """Each face is judged with its own sound, and with one dubbed, shifted, paced or muted."""
    frames = speaking.shape[1]
    clock, silence, voice = torch.arange(frames, device=face.device), voice[-1:], voice[:-1]
    # Real recordings are often a frame or two out of step.
    lag = (torch.randn_like(speaking[:, :1]) * 1.2).round().clip(-sync.NEAR, sync.NEAR).long()
    own = _take_frames(voice, (clock + lag * augment.sometimes(lag, 0.3)).clip(0, frames - 1))
    dubbed = ~same_sound.roll(1, 0).diagonal()[:, None] & augment.sometimes(lag, 0.75)
    least = min(sync.FAR + 1, frames // 2)
    shift = torch.randint_like(lag, least, frames - least + 1)
    shift = shift * (~dubbed | augment.sometimes(lag, 0.5))
    wrong = torch.where(dubbed[..., None], voice.roll(1, 0), voice)
    wrong = _take_frames(wrong, (clock + shift) % frames)
    # The hardest negative is the same sound at another pace, in step for only a moment.
    pace = augment.uniform(lag, 0.15, 0.35) * torch.where(augment.sometimes(lag, 0.5), 1, -1)
    drift = (pace * (clock - torch.multinomial(speaking + 1e-3, 1))).round().long()
    drifting = _take_frames(voice, (clock + drift).clip(0, frames - 1))
    wrong = torch.where(augment.sometimes(wrong, 0.4 * (frames >= 2 * sync.RATE)), drifting, wrong)
    wrong = torch.where(augment.sometimes(wrong, 0.05), silence, wrong)

    faces, voices, size = torch.cat([face, face]), torch.cat([own, wrong]), sync.EMBEDDING
    similarity = sync.evidence(torch, faces[..., :size], voices[..., :size])
    cues = torch.cat([faces[..., size:], voices[..., size:]], dim=2)
    labels = torch.cat([speaking, torch.zeros_like(speaking)])[..., None]
    losses = []
    whole = similarity, cues, labels
    for similarity, cues, labels in (whole, _take_turns(*whole)):
        ahead = (1, 1, 8, sync.MOST_AHEAD, sync.MOST_AHEAD)[_draw(0, 4)]
        logits = sync.judge(torch, weights, similarity, cues, ahead)
        losses.append(binary_cross_entropy_with_logits(logits, labels[..., 0]))
    return 4 * losses[0] + 2 * losses[1]
