"""Training the two-tower models on single samples: one crop, and 3 s of audio centred on it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from facevoice.asd.data.examples import Example
from facevoice.asd.data.sounds import SAMPLE_ROWS, sample_starts
from facevoice.asd.data.store import TrackStore
from facevoice.asd.settings import TwoTowerSettings
from facevoice.asd.training.augment import vary_crops


def read_sample(store: TrackStore, example: Example, frame: int) -> tuple[np.ndarray, ...]:
    """The crop (112, 112), the MFCCs (299, 13), and the label."""
    start = sample_starts(store.read(example.track, "times", slice(frame + 1)))[-1]
    return (
        store.read(example.track, "crops", slice(frame, frame + 1))[0],
        example.sound(store, "mfcc")[start : start + SAMPLE_ROWS],
        example.labels(store)[frame],
    )


class SampleBatches:
    def __init__(
        self, store: TrackStore, examples: list[Example], settings: TwoTowerSettings
    ) -> None:
        self.store, self.examples, self.settings = store, examples, settings
        frames = store.rows["times"][[example.track for example in examples]]
        self.starts = np.append(0, frames.cumsum())

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        size, order = self.settings.batch_size, rng.permutation(self.starts[-1])
        if self.settings.batches_per_epoch:
            order = np.resize(order, self.settings.batches_per_epoch * size)
        return np.split(order, range(size, len(order), size))

    def load(self, samples: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        places = np.searchsorted(self.starts, samples, side="right") - 1
        read = [
            read_sample(self.store, self.examples[place], sample - self.starts[place])
            for place, sample in zip(places, samples, strict=True)
        ]
        return [np.stack(column) for column in zip(*read, strict=True)]

    def loss(self, model: torch.nn.Module, batch: list[Tensor]) -> Tensor:
        crops, mfcc, labels = batch
        crops = crops.float()
        if self.settings.augment:
            with torch.autocast(crops.device.type, enabled=False):
                crops = vary_crops(crops[:, None])[:, 0]
        return cross_entropy(model(crops, mfcc), labels.long())
