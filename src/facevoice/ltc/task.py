"""Training a network to label sequences, through the shared harness."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import accuracy_score
from sklearn.preprocessing import StandardScaler
from torch import Tensor
from torch.nn.functional import cross_entropy

from facevoice.ltc.networks import Network, new_network
from facevoice.ltc.sequences import Sequences, batches_by_length, warped
from facevoice.ltc.settings import LtcSettings, ModelName
from facevoice.training.harness import fit
from facevoice.training.history import Fit

_SCORING_BATCH = 64


def log_probabilities(network: Network, sequences: Sequences, indices: np.ndarray) -> np.ndarray:
    """(len(indices), classes), in the order of `indices`."""
    result = np.empty((len(indices), network.architecture.num_classes))
    places = np.arange(len(indices))
    for batch in batches_by_length(places, sequences.lengths[indices], _SCORING_BATCH):
        result[batch] = network.log_probabilities(sequences.take(indices[batch]))
    return result


def fit_scaler(sequences: Sequences, indices: np.ndarray) -> StandardScaler:
    """Each feature's mean and standard deviation over the frames of the given sequences."""
    scaler = StandardScaler()
    for chosen in batches_by_length(indices, sequences.lengths, _SCORING_BATCH):
        x, _, lengths = sequences.take(chosen)
        is_frame = np.arange(x.shape[1]) < lengths[:, None]
        scaler.partial_fit(x[is_frame])
    return scaler


@dataclass(frozen=True)
class Labelling:
    """The harness's task. `train` and `val` index `sequences` and `labels`."""

    sequences: Sequences
    labels: np.ndarray
    train: np.ndarray
    val: np.ndarray
    settings: LtcSettings

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        return batches_by_length(self.train, self.sequences.lengths, self.settings.batch_size, rng)

    def load(self, item: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        batch = self.sequences.take(item)
        if self.settings.warp:
            batch = warped(batch, self.settings.warp, rng)
        return [*batch, self.labels[item]]

    def loss(self, model: Network, batch: list[Tensor]) -> Tensor:
        x, delta_t, lengths, labels = batch
        if self.settings.noise:
            x = x + torch.randn_like(x) * (self.settings.noise * model.scale)
        return self._cross_entropy(model(x, delta_t, lengths), labels)

    def _cross_entropy(self, logits: Tensor, labels: Tensor) -> Tensor:
        return cross_entropy(logits, labels, label_smoothing=self.settings.label_smoothing)

    def validate(self, model: Network) -> dict[str, float]:
        scores = log_probabilities(model, self.sequences, self.val)
        truth = self.labels[self.val]
        loss = self._cross_entropy(torch.from_numpy(scores), torch.from_numpy(truth)).item()
        # The loss picks the epoch: on a few people, accuracy moves in steps too coarse to do so.
        return {
            "score": -loss,
            "val_loss": loss,
            "val_accuracy": accuracy_score(truth, scores.argmax(axis=1)),
        }


def train_network(
    model: ModelName,
    task: Labelling,
    classes: int,
    *,
    seed: int,
    scratch: Path | None = None,
) -> tuple[Network, Fit]:
    """A network at its best epoch. Inputs are scaled by the training sequences alone."""
    scaler = fit_scaler(task.sequences, task.train)
    torch.set_num_threads(task.settings.threads)
    torch.manual_seed(seed)
    network = new_network(model, task.settings, scaler.n_features_in_, classes)
    network.mean.copy_(torch.from_numpy(scaler.mean_))
    network.scale.copy_(torch.from_numpy(scaler.scale_))
    return network, fit(network, task, task.settings, seed=seed, scratch=scratch)
