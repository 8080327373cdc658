"""The weights of `sync` as a torch module, for training."""

import torch
from torch import nn

from facevoice.asd.data.faces import LIP_POINTS
from facevoice.asd.data.sounds import MEL_WIDTH
from facevoice.asd.models.face_network import CROP_FEATURES, FaceNetwork
from facevoice.asd.models.inputs import FLOW_FEATURES, MOUTH_FEATURES
from facevoice.asd.models.sync_scorer import SyncScorer
from facevoice.asd.models.towers import EMBEDDING, TAPS
from facevoice.voice.speech_encoder import WIDTH as WHISPER_CHANNELS


def _tower(inputs: int, width: int, outputs: int) -> nn.ModuleDict:
    layers = {"first": nn.Linear(inputs, width), "last": nn.Linear(width, outputs)}
    for layer, taps in enumerate(TAPS):
        layers[f"conv{layer}"] = nn.Linear(len(taps) * width, width)
    return nn.ModuleDict(layers)


class SyncNetwork(nn.Module):
    whisper_spread: torch.Tensor
    """The spread of each of Whisper's channels over the training data."""

    def __init__(self, size: str = "small") -> None:
        super().__init__()
        views = [2 * len(LIP_POINTS), MOUTH_FEATURES, FLOW_FEATURES]
        width, talking_width, self.crops = 96, 32, None
        if size == "large":
            views.append(CROP_FEATURES)
            width, talking_width, self.crops = 128, 64, FaceNetwork()
        self.face = _tower(sum(views), width, EMBEDDING + 1)
        self.talking = _tower(sum(views) + len(views), talking_width, 2)
        self.mel = _tower(MEL_WIDTH, width, EMBEDDING + 2)
        self.whisper = _tower(WHISPER_CHANNELS, width, EMBEDDING + 1)
        self.register_buffer("whisper_spread", torch.ones(WHISPER_CHANNELS))

    def scorer(self) -> SyncScorer:
        """The network as it is now."""
        weights = {name: value.cpu().numpy() for name, value in self.state_dict().items()}
        return SyncScorer(weights, self.crops.read if self.crops else None)
