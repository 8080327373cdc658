"""The LTC against torch's GRU and the cells of ncps, on one thread and on two."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from benchmarks.timing import best_times, print_row
from facevoice import LTCClassifier
from facevoice.io.parquet import MFCC_COLUMNS, DatasetWriter
from facevoice.ltc.sequences import MfccSequences
from facevoice.ltc.settings import LtcSettings, ModelName
from facevoice.ltc.task import Labelling, train_network

FEATURES, CLASSES = 39, 10
USUAL = (32, 300, 128)
OTHER_SIZES = [(1, 300, 128), (32, 1000, 128), (32, 300, 32), (32, 300, 512)]


class Peer(nn.Module):
    """A peer's layer, with the same head on its last state."""

    def __init__(self, layer: Callable[..., nn.Module], units: int) -> None:
        super().__init__()
        self.layer = layer(FEATURES, units, batch_first=True)
        self.head = nn.Linear(units, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layer(x)[1].view(len(x), -1))


def training_step(model: nn.Module, x: Tensor) -> Callable[[], None]:
    """Forward, backward and Adam."""
    adam = torch.optim.Adam(model.parameters(), fused=True)
    labels = torch.randint(CLASSES, (len(x),), device=x.device)

    def step() -> None:
        adam.zero_grad()
        nn.functional.cross_entropy(model(x), labels).backward()
        adam.step()

    return step


def inference(model: nn.Module, x: Tensor) -> Callable[[], object]:
    return partial(torch.no_grad()(model), x)


def _against_gru(size: tuple[int, int, int], threads: str) -> None:
    batch, frames, units = size
    x = torch.randn(batch, frames, FEATURES)
    models = LTCClassifier(FEATURES, CLASSES, units), Peer(nn.GRU, units)
    for name, work in {"training step": training_step, "inference": inference}.items():
        times = best_times(*(work(model, x) for model in models), repeats=2 if units > 128 else 7)
        target = 2.5 if size == USUAL and work is training_step else 1
        label = f"LTC {name}, {batch} x {frames} frames, {units} units, {threads}"
        print_row(label, "torch GRU", times[0], times[1], target)


def _against_ncps(threads: str) -> None:
    from ncps.torch import LTC, CfC  # The GPU benchmark imports this module, and needs no ncps.

    batch, frames, units = USUAL
    x = torch.randn(batch, frames, FEATURES)
    label = f"LTC training step, {batch} x {frames} frames, {units} units, {threads}"
    models = LTCClassifier(FEATURES, CLASSES, units), Peer(CfC, units)
    ours, cfc = best_times(*(training_step(model, x) for model in models))
    print_row(label, "ncps CfC", ours, cfc, 4)
    (ltc,) = best_times(training_step(Peer(LTC, units), x), repeats=1)
    print_row(label, "ncps LTC", ours, ltc, 100)


def write_random_mfcc(folder: Path, clips: int, frames: int) -> list[str]:
    rng, names = np.random.default_rng(0), [f"{clip:06}" for clip in range(clips)]
    keys = {"clip": pa.string(), "window": pa.int32(), "speech": pa.bool_()}
    with DatasetWriter(folder, pa.schema(keys | dict.fromkeys(MFCC_COLUMNS, pa.float32()))) as out:
        for name in names:
            values = rng.standard_normal((FEATURES, frames), np.float32)
            marks = np.zeros(frames, np.int32), np.ones(frames, bool)
            out.add([pa.array([name] * frames), *marks, *values])
    return names


def _whole_epoch(threads: str) -> None:
    """With the scaling of inputs, Lightning's start, loading, validation and the checkpoint."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        clips = write_random_mfcc(folder / "mfcc", 800, 300)
        windows = MfccSequences(folder / "mfcc", clips, folder / "frames")
        train, val = np.split(np.arange(800), [640])
        settings = LtcSettings(max_epochs=1, threads=torch.get_num_threads())
        task = Labelling(windows, np.arange(800) % CLASSES, train, val, settings)
        models: list[ModelName] = ["ltc", "gru"]
        works = [partial(train_network, model, task, CLASSES, seed=0) for model in models]
        ours, gru = best_times(*works, repeats=2)
    print_row(f"LTC epoch in Lightning, 800 clips of 3 s, {threads}", "torch GRU", ours, gru, 2)


def main() -> None:
    torch.manual_seed(0)
    for count, threads in [(1, "1 thread"), (2, "2 threads")]:
        torch.set_num_threads(count)
        for size in [USUAL, *OTHER_SIZES]:
            _against_gru(size, threads)
        _whole_epoch(threads)
        _against_ncps(threads)


if __name__ == "__main__":
    main()
