"""A classifier as the pipeline trains and saves it: with the scaling of its inputs inside."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from facevoice.ltc.classifier import GRUClassifier, LTCClassifier, SequenceClassifier
from facevoice.ltc.findings import Learned
from facevoice.ltc.sequences import Batch
from facevoice.ltc.settings import LtcSettings, ModelName, Readout
from facevoice.settings import Settings


class Architecture(Settings):
    """All that it takes to build a network again."""

    model: ModelName
    input_size: int = Field(ge=1, le=4096)
    num_classes: int = Field(ge=2)
    hidden_size: int = Field(ge=1, le=4096)
    unfolds: int = Field(ge=1, le=64)
    bounded: bool
    readout: Readout


class Network(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, architecture: Architecture, tau_init: float = 8.0, dropout: float = 0.0):
        super().__init__()
        self.architecture = architecture
        self.register_buffer("mean", torch.zeros(architecture.input_size))
        self.register_buffer("scale", torch.ones(architecture.input_size))
        shared = architecture.model_dump(
            include={"input_size", "num_classes", "hidden_size", "readout"}
        )
        self.classifier: SequenceClassifier
        if architecture.model == "gru":
            self.classifier = GRUClassifier(**shared, dropout=dropout)
        else:
            cell = architecture.model_dump(include={"unfolds", "bounded"})
            self.classifier = LTCClassifier(**shared, **cell, tau_init=tau_init, dropout=dropout)

    def forward(self, x: Tensor, delta_t: Tensor, lengths: Tensor) -> Tensor:
        return self.classifier((x - self.mean) / self.scale, delta_t, lengths)

    @torch.no_grad()
    def log_probabilities(self, batch: Batch) -> np.ndarray:
        logits = self(*(torch.from_numpy(part).to(self.mean.device) for part in batch))
        return logits.log_softmax(dim=1).cpu().numpy()

    def learned(self) -> Learned:
        taus = np.empty(0, np.float32)
        if isinstance(self.classifier, LTCClassifier):
            taus = self.classifier.encoder.tau.detach().cpu().numpy()
        return Learned(sum(weight.numel() for weight in self.parameters()), taus)


def new_network(model: ModelName, settings: LtcSettings, inputs: int, classes: int) -> Network:
    chosen = settings.model_dump(include={"hidden_size", "unfolds", "bounded", "readout"})
    architecture = Architecture(model=model, input_size=inputs, num_classes=classes, **chosen)
    return Network(architecture, settings.tau_init, settings.dropout)
