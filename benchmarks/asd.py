"""Training speed of the speaker detectors, loading included, on a store of random tracks.

With `--gpu`, the large `sync` and the two-tower models on a GPU, in both precisions.
"""

import sys
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from benchmarks.timing import best_times, print_row
from facevoice.asd.data.examples import make_examples
from facevoice.asd.data.faces import describe_face
from facevoice.asd.data.store import Origin, TrackStore, write_part
from facevoice.asd.detector import build_network
from facevoice.asd.evaluation.metrics import average_precision
from facevoice.asd.settings import SyncSettings, TwoTowerSettings
from facevoice.asd.training.fitting import SpeakerTask
from facevoice.asd.training.sample_batches import SampleBatches
from facevoice.asd.training.sync_batches import SyncBatches
from facevoice.training.harness import fit

_WARM_UP_BATCHES = 3


def random_store(folder: Path, tracks: int) -> TrackStore:
    """Tracks of 1 to 10 s, at 25 and 30 frames a second."""
    rng = np.random.default_rng(0)
    with write_part(folder) as part:
        for number in range(tracks):
            rate = (25, 30)[number % 2]
            times = np.arange(rng.integers(rate, 10 * rate)) / rate
            boxes = np.tile([0.0, 0, 112, 112], (len(times), 1))
            crops = rng.integers(256, size=(len(times), 112, 112), dtype=np.uint8)
            landmarks = rng.uniform(0, 112, (68, 2)) + rng.normal(size=(len(times), 68, 2))
            part.add(
                Origin(str(number), str(number), None, "train", "", False),
                describe_face(times, landmarks, boxes, crops),
                boxes=boxes / 112,
                widths=boxes[:, 2],
                labels=np.sin(times + number) > 0,
                audio=rng.normal(0, 0.1, 160_000).astype(np.float32),
                audio_start=0,
            )
    return TrackStore([folder])


@dataclass
class TimedTask(SpeakerTask):
    """Notes when each batch arrives, and how many frames it has."""

    arrivals: list[tuple[float, int]] = field(default_factory=list)

    def loss(self, model: Any, batch: Any) -> torch.Tensor:
        labels = batch["speech"] if isinstance(batch, dict) else batch[2]
        self.arrivals.append((time.perf_counter(), labels.numel()))
        return super().loss(model, batch)

    def validate(self, model: Any) -> dict[str, float]:
        return {}


def train(store: TrackStore, name: str, **options: Any) -> tuple[float, float]:
    """Frames a second in the harness, and the share of that time that reading alone takes."""
    batches: SyncBatches | SampleBatches
    if name == "sync":
        recipe: Any = SyncSettings(max_epochs=1, **options)
        model = build_network({"model": name, "size": recipe.size})
        batches = SyncBatches(store, store.tracks, recipe)
    else:
        recipe = TwoTowerSettings(max_epochs=1, **options)
        model = build_network({"model": name, "fusion": recipe.fusion})
        batches = SampleBatches(store, make_examples(store.tracks, 0), recipe)
    fit(model, task := TimedTask(batches, []), recipe, seed=0)
    times, frames = np.transpose(task.arrivals[_WARM_UP_BATCHES + 2 * recipe.workers :])

    rng = np.random.default_rng(0)
    plan = batches.plan(rng)[:20]
    (reading,) = best_times(lambda: [batches.load(item, rng) for item in plan], repeats=2)
    return frames[:-1].sum() / np.ptp(times), reading / len(plan) / np.diff(times).mean()


def on_cpu(store: TrackStore) -> None:
    from sklearn.metrics import average_precision_score

    torch.set_num_threads(1)
    ours, our_share = train(store, "sync", batches_per_epoch=100)
    theirs, their_share = train(store, "two_tower", batches_per_epoch=9)
    work = f"train `sync` on 1,000 frames (reading takes {our_share:.1%})"
    print_row(work, f"`two_tower` ({their_share:.1%})", 1000 / ours, 1000 / theirs, 100)

    rng = np.random.default_rng(0)
    for rows in (1_000, 768_000):
        pair = rng.random(rows) < 0.3, rng.random(rows)
        ours, theirs = best_times(
            partial(average_precision, *pair), partial(average_precision_score, *pair)
        )
        print_row(f"`average_precision`, {rows:,} rows", "scikit-learn", ours, theirs, 2)


def on_gpu(store: TrackStore) -> None:
    large = {"size": "large", "batch_frames": 4800}
    for name, options in (("sync", large), ("two_tower", {}), ("transfer", {})):
        for precision in ("32-true", "bf16-mixed"):
            where = {"accelerator": "gpu", "precision": precision, "workers": 6}
            speed, share = train(store, name, batches_per_epoch=120, **where, **options)
            print(
                f"| {name} | {precision} | {speed:,.0f} frames/s | readers busy {share / 6:.0%} |"
            )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        (on_gpu if "--gpu" in sys.argv else on_cpu)(random_store(Path(scratch), 100))
