"""The one Lightning harness: early stopping, the best weights, a score log and exact resuming.

Everything random in an epoch is seeded by (seed, epoch), and the learning rate is a function of
progress. Lightning's checkpoint is therefore all that a resumed run needs.
"""

import logging
import math
import signal
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Callback, EarlyStopping, ModelCheckpoint
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.plugins.io import TorchCheckpointIO
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch.utils.data import DataLoader, Dataset

from facevoice.errors import InputError
from facevoice.training.devices import choose_device
from facevoice.training.history import Fit
from facevoice.training.settings import TrainingSettings

_WARM_UP = 0.05  # The share of the cosine schedule over which the rate rises.
_SIGTERM_STATUS = 128 + signal.SIGTERM  # As a shell reports it.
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


def device_of(model: torch.nn.Module) -> torch.device:
    return next(model.parameters()).device


def learning_rate(settings: TrainingSettings, epochs_done: float) -> float:
    if settings.schedule == "exponential":
        return settings.learning_rate * settings.decay ** int(epochs_done)
    if settings.schedule == "cosine":
        done = epochs_done / settings.max_epochs
        rising = done / _WARM_UP
        falling = (1 + math.cos(math.pi * done)) / 2
        return settings.learning_rate * min(rising, falling)
    return settings.learning_rate


class _Epoch(Dataset):
    def __init__(self, task: Task, seed: int, epoch: int) -> None:
        self.task, self.key = task, (seed, epoch)
        self.items = task.plan(np.random.default_rng([*self.key, 0]))

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> Any:
        return self.task.load(self.items[index], np.random.default_rng([*self.key, index + 1]))


@dataclass
class _Record:
    """What is saved in each checkpoint, beside Lightning's own state."""

    history: list[dict[str, float]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float = -math.inf
    # In a best checkpoint of their own, a kill could leave them an epoch ahead of the history.
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)
    seconds: float = 0.0
    finished: bool = False


class _CheckpointFiles(TorchCheckpointIO):
    """Lightning would copy a checkpoint over from the temporary folder, and a kill could cut it."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        partial = Path(path).with_suffix(".partial")
        torch.save(checkpoint, partial)
        partial.replace(path)

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:
        """Only tensors and plain values, so that loading runs no code."""
        return torch.load(path, map_location="cpu", weights_only=True)


def _read_record(checkpoint: Path) -> _Record:
    if not checkpoint.exists():
        return _Record()
    return _Record(**_CheckpointFiles().load_checkpoint(checkpoint)["record"])


class _Harness(LightningModule):
    def __init__(
        self, model: torch.nn.Module, task: Task, settings: TrainingSettings, seed: int
    ) -> None:
        super().__init__()
        self.model, self.task, self.settings, self.seed = model, task, settings, seed
        self.record = _Record()
        self.progress_shown = time.perf_counter()

    @property
    def epochs_done(self) -> int:
        """`current_epoch` is one behind when a resumed run asks for its first loader."""
        return len(self.record.history)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        return torch.optim.AdamW(trainable, weight_decay=self.settings.weight_decay, fused=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # Lightning would not remember that it stopped early.
        self.record.finished = (
            self.trainer.should_stop or self.epochs_done >= self.settings.max_epochs
        )
        checkpoint["record"] = asdict(self.record)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.record = _Record(**checkpoint["record"])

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
        self.trainer.optimizers[0].param_groups[0]["lr"] = learning_rate(self.settings, progress)
        loss = self.task.loss(self.model, batch)
        self.losses.append(loss.detach())
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser under mixed precision.
        if self.settings.gradient_clip:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.gradient_clip)

    def on_train_epoch_end(self) -> None:
        own_row = self._validate() if self.global_rank == 0 else {}
        row = self.trainer.strategy.broadcast(own_row)
        self.record.history.append(row)
        self.record.seconds += time.perf_counter() - self.started
        if "score" in row:
            self.log("score", torch.tensor(row["score"], dtype=torch.float64))
        if not math.isfinite(row["train_loss"]):
            self.trainer.should_stop = True
        elif "score" not in row or row["score"] > self.record.best_score:
            self._keep_as_best(row)

    def _validate(self) -> dict[str, float]:
        """This epoch's row of the history."""
        train_loss = torch.stack(self.losses).float().mean().item()
        with torch.no_grad():
            figures = self.task.validate(self.model.eval())
        row = {"epoch": self.epochs_done + 1, "train_loss": train_loss}
        row |= {name: float(value) for name, value in figures.items()}
        self._show_progress(row)
        return row

    def _show_progress(self, row: dict[str, float]) -> None:
        if time.perf_counter() - self.progress_shown > _PROGRESS_EVERY_S:
            self.progress_shown = time.perf_counter()
            figures = ", ".join(f"{name} {value:.4g}" for name, value in row.items())
            print(f"Training for at most {self.settings.max_epochs} epochs: {figures}", flush=True)

    def _keep_as_best(self, row: dict[str, float]) -> None:
        self.record.best_epoch = self.epochs_done
        self.record.best_score = row.get("score", -math.inf)
        self.record.best_weights = {
            name: value.to("cpu", copy=True) for name, value in self.model.state_dict().items()
        }


@contextmanager
def _without_chatter() -> Iterator[None]:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        warnings.filterwarnings("ignore", message=".*LeafSpec")
        yield


def _callbacks(settings: TrainingSettings, checkpoint: Path) -> list[Callback]:
    latest = ModelCheckpoint(str(checkpoint.parent), checkpoint.stem, enable_version_counter=False)
    if settings.patience is None:
        return [latest]
    early_stopping = EarlyStopping(
        "score",
        mode="max",
        min_delta=settings.min_gain,
        patience=settings.patience,
        strict=False,  # A task may give no score.
        check_finite=False,  # A NaN is only an epoch without gain.
    )
    return [early_stopping, latest]


def _train(harness: _Harness, checkpoint: Path) -> None:
    settings = harness.settings
    trainer = Trainer(
        accelerator=settings.accelerator,
        devices=settings.devices,
        # Spawned, so that only the training runs once a device, and not the rest of the step.
        strategy="ddp_spawn_find_unused_parameters_true" if settings.devices > 1 else "auto",
        precision=settings.precision,
        max_epochs=settings.max_epochs,
        reload_dataloaders_every_n_epochs=1,
        callbacks=_callbacks(settings, checkpoint),
        # Without this environment, Lightning takes Slurm's variables for a launch of its own.
        plugins=[LightningEnvironment(), _CheckpointFiles()],
        default_root_dir=checkpoint.parent,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    resume_from = checkpoint if checkpoint.exists() else None
    try:
        trainer.fit(harness, ckpt_path=resume_from, weights_only=True)
    except SIGTERMException:
        # Lightning would exit with 0, as if the job were whole.
        raise SystemExit(_SIGTERM_STATUS) from None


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
        checkpoint = folder.resolve() / "latest.ckpt"
        if not _read_record(checkpoint).finished:
            with _without_chatter():
                _train(_Harness(model.train(), task, settings, seed), checkpoint)
        record = _read_record(checkpoint)
    if not record.best_epoch:
        raise InputError(
            "Training gave no finite loss and score in any epoch. Set a lower learning_rate."
        )
    model.load_state_dict(record.best_weights)
    model.to(device).eval()
    return Fit(record.history, record.best_epoch, record.seconds)
