"""The fused GPU scan against cuDNN's GRU and the plain torch loop. It needs an NVIDIA GPU."""

from collections.abc import Callable
from unittest.mock import patch

import torch

from benchmarks.ltc import CLASSES, FEATURES, OTHER_SIZES, USUAL, Peer, inference, training_step
from benchmarks.timing import best_times, print_row
from facevoice import LTCClassifier
from facevoice.ltc import cell


def _finished(work: Callable[[], object]) -> Callable[[], object]:
    def wait() -> None:
        work()
        torch.cuda.synchronize()

    return wait


def main() -> None:
    if not torch.cuda.is_available():
        raise SystemExit("This benchmark needs an NVIDIA GPU, and torch finds none.")
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    torch.manual_seed(0)
    for batch, frames, units in [USUAL, *OTHER_SIZES, (256, 300, 128)]:
        x = torch.randn(batch, frames, FEATURES, device="cuda")
        models = LTCClassifier(FEATURES, CLASSES, units).cuda(), Peer(torch.nn.GRU, units).cuda()
        for name, work in {"training step": training_step, "inference": inference}.items():
            label = f"LTC {name}, {batch} x {frames} frames, {units} units, GPU"
            works = [_finished(work(model, x)) for model in models]
            ours, gru = best_times(*works, repeats=20)
            print_row(label, "cuDNN GRU", ours, gru, None)
            with patch.object(cell, "_fastest_scan", return_value=cell.reference_scan):
                (plain,) = best_times(works[0], repeats=2)
            print_row(label, "plain torch loop", ours, plain, None)


if __name__ == "__main__":
    main()
