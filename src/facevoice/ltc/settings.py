"""Settings of the `ltc` branch."""

from typing import Literal

from pydantic import Field, field_validator

from facevoice.training.settings import TrainingSettings

FACE_CLUSTER = "face_cluster"
NOT_TARGETS = frozenset({"clip", "file", "person", "split"})
ModelName = Literal["ltc", "gru"]
Readout = Literal["last", "mean"]


class LtcSettings(TrainingSettings):
    target: str = FACE_CLUSTER
    """What to predict from the voice: `face_cluster`, or a column of the sheet."""
    models: list[ModelName] = Field(["ltc"], min_length=1)
    """The models to train on the same splits. The first gives the headline figures."""
    hidden_size: int = Field(128, ge=1, le=4096)
    """The number of recurrent units."""
    unfolds: int = Field(1, ge=1, le=64)
    """Solver steps for each frame."""
    tau_init: float = Field(8.0, ge=1e-3, le=1e6)
    """The time constants before training, in frames."""
    bounded: bool = True
    """Pass each unit's target through tanh. The published cell does not, and can diverge."""
    readout: Readout = "mean"
    """The state that is classified: the mean over the sequence, or the last, as published."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """The share of that state which is hidden in each training step."""
    label_smoothing: float = Field(0.0, ge=0, lt=1)
    """The share of each training label that is spread over all classes."""
    noise: float = Field(0.0, ge=0)
    """Gaussian noise added to the training inputs, in standard deviations of each feature."""
    warp: float = Field(0.0, ge=0, le=0.4)
    """In training, cut up to this share off each end of a sequence, and vary its tempo as much."""
    min_gain: float = Field(0.005, ge=0)
    """The validation loss must fall by more than this to renew the patience."""
    batch_size: int = Field(32, ge=1)
    """Sequences in a training step."""
    threads: int = Field(1, ge=1)
    """CPU threads that share each batch. The last digits of results depend on it."""
    use_sheet_split: bool = True
    """Follow the sheet's `split` column if it has one. Rows without a split train."""
    folds: int = Field(4, ge=2)
    """Folds over people, where no split is followed."""
    validation_share: float = Field(0.2, gt=0, le=0.5)
    """The share of training people held out for early stopping, unless the sheet names some."""

    @field_validator("target")
    @classmethod
    def _as_column_name(cls, target: str) -> str:
        target = target.strip().lower()
        if target in NOT_TARGETS:
            raise ValueError(
                f"'{target}' can't be predicted: this is no speaker identifier. "
                "Choose face_cluster, or a column whose values people share"
            )
        return target

    @field_validator("models")
    @classmethod
    def _without_repeats(cls, models: list[ModelName]) -> list[ModelName]:
        return list(dict.fromkeys(models))
