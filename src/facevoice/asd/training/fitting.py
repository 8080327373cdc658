"""Fitting any of the models in the shared harness, and picking its thresholds."""

from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from facevoice.asd.data.examples import Example, make_examples
from facevoice.asd.data.store import TrackStore
from facevoice.asd.data.training_data import describe_training_data
from facevoice.asd.detector import build_network
from facevoice.asd.evaluation.scoring import false_alarm_threshold, rank_examples
from facevoice.asd.models.correlator import Correlator
from facevoice.asd.models.scorer import Scorer
from facevoice.asd.models.sync_network import SyncNetwork
from facevoice.asd.settings import CHECKPOINT_KIND, AsdSettings, ModelName
from facevoice.asd.training.sample_batches import SampleBatches
from facevoice.asd.training.sync_batches import SyncBatches
from facevoice.io.checkpoints import save_checkpoint
from facevoice.training.harness import fit
from facevoice.training.history import Fit


def _scorer_of(network: Any) -> Scorer:
    return network.scorer() if isinstance(network, SyncNetwork) else network


@dataclass
class SpeakerTask:
    batches: SyncBatches | SampleBatches
    pick: list[Example]

    def plan(self, rng: np.random.Generator) -> list[np.ndarray]:
        return self.batches.plan(rng)

    def load(self, item: np.ndarray, rng: np.random.Generator) -> Any:
        return self.batches.load(item, rng)

    def loss(self, model: Any, batch: Any) -> torch.Tensor:
        return self.batches.loss(model, batch)

    def validate(self, model: Any) -> dict[str, float]:
        scorer = _scorer_of(model)
        ranking = rank_examples(scorer, self.batches.store, self.pick, scorer.look_aheads[-1])
        threshold = ranking.break_even()
        return {"score": ranking.average_precision(), "auc": ranking.auc(), "threshold": threshold}


def train_model(
    name: ModelName,
    store: TrackStore,
    parts: dict[str, pd.DataFrame],
    settings: AsdSettings,
    *,
    seed: int,
    path: Path,
    source: str = "",
    vgg_weights: Path | None = None,
    scratch: Path | None = None,
) -> Fit:
    """Fit on the `train` tracks, pick the epoch and thresholds on `pick`, and save to `path`.

    `source` is the name of the input, for the checkpoint's record of what it was trained on.
    """
    pick = make_examples(parts["pick"], seed)
    metadata: dict[str, Any] = {"model": name, "picked_on": settings.pick_on}
    metadata["trained_on"] = describe_training_data(source, parts)
    thresholds = {}
    if name == "correlator":
        network, result = torch.nn.Module(), Fit([], 0, 0.0)
        scorer: Scorer = Correlator()
    else:
        recipe = settings.recipe(name)
        torch.set_num_threads(recipe.threads)
        metadata |= recipe.model_dump(include={"size", "fusion"})
        torch.manual_seed(seed)
        network = model = build_network(metadata)
        batches: SyncBatches | SampleBatches
        if name == "sync":
            batches = SyncBatches(store, parts["train"], settings.sync)
            model.whisper_spread.copy_(batches.whisper_spread())
        else:
            batches = SampleBatches(store, make_examples(parts["train"], seed), settings.two_tower)
        if name == "transfer":
            if vgg_weights:
                model.face.load_pretrained(vgg_weights)
            model.face.freeze(settings.transfer.frozen_blocks)
        result = fit(network, SpeakerTask(batches, pick), recipe, seed=seed, scratch=scratch)
        scorer = _scorer_of(network)
        thresholds[scorer.look_aheads[-1]] = result.history[result.best_epoch - 1]["threshold"]
    for look_ahead in scorer.look_aheads:
        if settings.false_alarms:
            thresholds[look_ahead] = false_alarm_threshold(
                scorer, store, parts["pick"], look_ahead, settings.false_alarms, seed
            )
        elif look_ahead not in thresholds:
            thresholds[look_ahead] = rank_examples(scorer, store, pick, look_ahead).break_even()
    metadata["false_alarms"] = settings.false_alarms
    if inf in thresholds:
        # These logits are a posterior: below 0, the model itself thinks speech unlikely.
        metadata["whole_track_threshold"] = max(thresholds.pop(inf), 0.0)
    metadata["thresholds"] = sorted(thresholds.items())
    metadata["parameters"] = sum(weight.numel() for weight in network.parameters())
    save_checkpoint(path, network, CHECKPOINT_KIND, metadata)
    return result
