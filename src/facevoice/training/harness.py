"""The one Lightning harness: early stopping, the best weights, a score log and exact resuming.

Everything random in an epoch is seeded by (seed, epoch), and the learning rate is a function of
progress. The weights, Adam's state and the log are therefore all that a resumed run needs.
"""

import logging
import math
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch.utils.data import DataLoader, Dataset

from facevoice.errors import InputError
from facevoice.training.settings import TrainingSettings

_WARM_UP = 0.05
_PROGRESS_EVERY_S = 20


class Task(Protocol):
    """What a model is trained on. It must be picklable for `workers` or several `devices`."""

    def plan(self, rng: np.random.Generator) -> Sequence[Any]:
        """One epoch's batches in order, each as a light description such as a list of indices."""

    def load(self, item: Any, rng: np.random.Generator) -> Any:
        """One batch: tensors or arrays, alone or in a dict, list or named tuple."""

    def loss(self, model: Any, batch: Any) -> torch.Tensor:
        """The loss of a batch, which is on the model's device by now."""

    def validate(self, model: Any) -> dict[str, float]:
        """Figures for the log. The epoch with the highest `score` is kept; with none, the last.

        It runs in evaluation mode without gradients, and moves its own data to `device_of(model)`.
        """


@dataclass(frozen=True)
class Fit:
    history: list[dict[str, float]]
    """A row an epoch: `epoch` (from 1), `train_loss`, and the figures from `Task.validate`."""
    best_epoch: int
    seconds: float
    """Time spent on all epochs, with their validation. Keep it apart from results."""


def device_of(model: torch.nn.Module) -> torch.device:
    return next(model.parameters()).device


def choose_device(settings: TrainingSettings) -> torch.device:
    if settings.accelerator == "cpu":
        return torch.device("cpu")
    if torch.cuda.device_count() < settings.devices:
        raise InputError(
            f"The settings ask for {settings.devices} GPU(s), and torch finds "
            f"{torch.cuda.device_count()}. Set accelerator=cpu, or fewer devices."
        )
    return torch.device("cuda")


def learning_rate(settings: TrainingSettings, epochs_done: float) -> float:
    if settings.schedule == "exponential":
        return settings.learning_rate * settings.decay ** int(epochs_done)
    if settings.schedule == "cosine":
        done = epochs_done / settings.max_epochs
        return settings.learning_rate * min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)
    return settings.learning_rate


class _Epoch(Dataset):
    def __init__(self, task: Task, seed: int, epoch: int) -> None:
        self.task, self.key = task, (seed, epoch)
        self.items = task.plan(np.random.default_rng([*self.key, 0]))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        return self.task.load(self.items[index], np.random.default_rng([*self.key, index + 1]))


def _read_state(path: Path) -> dict[str, Any]:
    if path.exists():
        return torch.load(path, map_location="cpu", weights_only=True)
    return {"history": [], "best_epoch": 0, "best_score": -math.inf, "seconds": 0.0, "done": False}


def _epochs_without_gain(history: list[dict[str, float]], min_gain: float) -> int:
    waited, bar = 0, -math.inf
    for row in history:
        if "score" not in row or row["score"] > bar:
            waited, bar = 0, row.get("score", bar) + min_gain
        else:
            waited += 1
    return waited


class _Harness(LightningModule):
    def __init__(
        self, model: torch.nn.Module, task: Task, settings: TrainingSettings, seed: int, path: Path
    ) -> None:
        super().__init__()
        self.model, self.task, self.settings, self.seed = model, task, settings, seed
        self.path, self.shown = path, time.perf_counter()
        self.state = _read_state(path)
        if self.epochs_done:
            model.load_state_dict(self.state.pop("weights"))

    @property
    def epochs_done(self) -> int:
        return len(self.state["history"])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.adam = torch.optim.AdamW(
            trainable, weight_decay=self.settings.weight_decay, fused=True
        )
        if self.epochs_done:
            self.adam.load_state_dict(self.state.pop("adam"))
        return self.adam

    def train_dataloader(self) -> DataLoader:
        # With a generator of its own, the loader draws nothing from the one that dropout uses.
        return DataLoader(
            _Epoch(self.task, self.seed, self.epochs_done),
            batch_size=None,
            num_workers=self.settings.workers,
            generator=torch.Generator(),
        )

    def on_train_epoch_start(self) -> None:
        key = np.random.SeedSequence([self.seed, self.epochs_done], spawn_key=[self.global_rank])
        torch.manual_seed(int(key.generate_state(1)[0]))
        self.model.train()
        self.losses: list[torch.Tensor] = []
        self.started = time.perf_counter()

    def training_step(self, batch: Any, index: int) -> torch.Tensor:
        progress = self.epochs_done + (index + 0.5) / self.trainer.num_training_batches
        self.adam.param_groups[0]["lr"] = learning_rate(self.settings, progress)
        loss = self.task.loss(self.model, batch)
        self.losses.append(loss.detach())
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if self.settings.gradient_clip:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.gradient_clip)

    def on_train_epoch_end(self) -> None:
        row = None
        if self.global_rank == 0:
            with torch.no_grad():
                figures = self.task.validate(self.model.eval())
            figures = {"train_loss": torch.stack(self.losses).float().mean().item(), **figures}
            row = {"epoch": self.epochs_done + 1} | {k: float(v) for k, v in figures.items()}
            self._show_progress(row)
        self._record(self.trainer.strategy.broadcast(row))
        self.trainer.should_stop = self.state["done"]
        if self.global_rank == 0:
            self._save()

    def _show_progress(self, row: dict[str, float]) -> None:
        if time.perf_counter() - self.shown > _PROGRESS_EVERY_S:
            self.shown = time.perf_counter()
            figures = ", ".join(f"{name} {value:.4g}" for name, value in row.items())
            print(f"Training for at most {self.settings.max_epochs} epochs: {figures}", flush=True)

    def _record(self, row: Any) -> None:
        state = self.state
        state["history"].append(row)
        state["seconds"] += time.perf_counter() - self.started
        diverged = not math.isfinite(row["train_loss"])
        if not diverged and row.get("score", math.inf) > state["best_score"]:
            state["best_epoch"], state["best_score"] = row["epoch"], row.get("score", -math.inf)
            state["best"] = {k: v.to("cpu", copy=True) for k, v in self.model.state_dict().items()}
        waited = _epochs_without_gain(state["history"], self.settings.min_gain)
        out_of_patience = waited >= (self.settings.patience or math.inf)
        state["done"] = diverged or out_of_patience or row["epoch"] >= self.settings.max_epochs

    def _save(self) -> None:
        state = dict(self.state)
        if not state["done"]:
            state |= {"weights": self.model.state_dict(), "adam": self.adam.state_dict()}
        partial = self.path.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(self.path)


@contextmanager
def _without_chatter() -> Iterator[None]:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        warnings.filterwarnings("ignore", message=".*LeafSpec")
        yield


def _train(harness: _Harness) -> None:
    settings = harness.settings
    trainer = Trainer(
        accelerator=settings.accelerator,
        devices=settings.devices,
        # Spawned, so that only the training runs once a device, and not the rest of the step.
        strategy="ddp_spawn_find_unused_parameters_true" if settings.devices > 1 else "auto",
        precision=settings.precision,
        max_epochs=settings.max_epochs - harness.epochs_done,
        reload_dataloaders_every_n_epochs=1,
        # Otherwise Lightning takes Slurm's variables for a launch of its own.
        plugins=[LightningEnvironment()],
        default_root_dir=harness.path.parent,
        barebones=True,
    )
    try:
        trainer.fit(harness)
    except SIGTERMException:
        raise SystemExit(143) from None  # Lightning would exit with 0, as if the job were whole.


def fit(
    model: torch.nn.Module,
    task: Task,
    settings: TrainingSettings,
    *,
    seed: int,
    scratch: Path | None = None,
) -> Fit:
    """Train `model`, and leave it with its best weights, on the chosen device, ready to score.

    Seed torch before building the model. `scratch` is a folder for this one fit: called again with
    it, training goes on after the last whole epoch, and ends with the same bytes on a CPU.
    """
    device = choose_device(settings)
    with ExitStack() as stack:
        folder = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "training.pt"
        if not _read_state(path)["done"]:
            with _without_chatter():
                _train(_Harness(model.train(), task, settings, seed, path))
        state = _read_state(path)
    if "best" not in state:
        raise InputError(
            "Training gave no finite loss and score in any epoch. Set a lower learning_rate."
        )
    model.load_state_dict(state["best"])
    model.to(device).eval()
    return Fit(state["history"], state["best_epoch"], state["seconds"])
