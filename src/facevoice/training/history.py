"""How a training went. It is apart from the harness so that reading one needs no Lightning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fit:
    history: list[dict[str, float]]
    """A row an epoch: `epoch` (from 1), `train_loss`, and the figures from `Task.validate`."""
    best_epoch: int
    seconds: float
    """Time spent on all epochs, with their validation. Keep it apart from results."""
