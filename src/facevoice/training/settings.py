"""The settings that every trained model has."""

from typing import Literal

from pydantic import Field

from facevoice.settings import Settings


class TrainingSettings(Settings):
    """A branch's settings derive from these, and restate the fields whose defaults differ."""

    learning_rate: float = Field(1e-3, gt=0)
    """Adam's learning rate."""
    weight_decay: float = Field(0.0, ge=0)
    """Decoupled weight decay, as in AdamW."""
    schedule: Literal["constant", "exponential", "cosine"] = "constant"
    """How the learning rate falls. `cosine` warms up, then reaches zero at `max_epochs`."""
    decay: float = Field(0.95, gt=0, le=1)
    """The factor on the learning rate after each epoch, for the `exponential` schedule."""
    max_epochs: int = Field(100, ge=1)
    """The most passes over the training data."""
    patience: int | None = Field(10, ge=1)
    """Stop after this many epochs without a better validation score. `null` never stops early."""
    min_gain: float = Field(0.0, ge=0)
    """A validation score must be better by more than this to renew the patience."""
    gradient_clip: float | None = Field(None, gt=0)
    """The largest norm of a step's gradient. `null` sets no limit."""
    accelerator: Literal["cpu", "gpu"] = "cpu"
    """Where to train. Only the CPU gives the same bytes on every run."""
    devices: int = Field(1, ge=1)
    """How many GPUs train together, each on its own batches."""
    precision: Literal["32-true", "bf16-mixed"] = "32-true"
    """The arithmetic of training. Validation and scoring always use 32 bits."""
    workers: int = Field(0, ge=0)
    """Processes that prepare batches beside the training. Results do not depend on it."""
