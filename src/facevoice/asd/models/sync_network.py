"""The weights of `sync` as a torch module, for training, and for scoring with the large size."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from facevoice.asd.data.faces import CROP_SIZE, LIP_POINTS, FaceTrack
from facevoice.asd.data.sounds import MEL_WIDTH
from facevoice.asd.models import sync
from facevoice.asd.models.sync_scorer import MOUTH_FEATURES, SyncScorer

_CROP_FEATURES = 128
_SCORING_BATCH = 256


def _tower(inputs: int, width: int, cues: int) -> nn.ModuleDict:
    layers = {"first": nn.Linear(inputs, width), "last": nn.Linear(width, sync.EMBEDDING + cues)}
    for layer, taps in enumerate(sync.TAPS):
        layers[f"conv{layer}"] = nn.Linear(len(taps) * width, width)
    return nn.ModuleDict(layers)


def _crop_network() -> nn.Sequential:
    layers: list[nn.Module] = [nn.AvgPool2d(2)]
    for inputs, outputs, stride in ((1, 24, 2), (24, 48, 2), (48, 64, 2), (64, 64, 1), (64, 64, 2)):
        layers += [nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)]
        layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 * 4 * 4, _CROP_FEATURES))


class SyncNetwork(nn.Module):
    """The small size judges by agreement alone. The large one may also go by the face's looks."""

    hears = SyncScorer.hears
    look_aheads = SyncScorer.look_aheads

    def __init__(self, size: str = "small") -> None:
        super().__init__()
        large = size == "large"
        width, face_cues, voice_cues = (168, 16, 16) if large else (112, 0, 2)
        self.pixels: tuple[str, ...] = ("mouths", "crops") if large else ("mouths",)
        self.crops = _crop_network() if large else None
        face_inputs = 2 * len(LIP_POINTS) + MOUTH_FEATURES + large * _CROP_FEATURES
        self.face = _tower(face_inputs, width, face_cues)
        self.voice = _tower(MEL_WIDTH, width, voice_cues)
        features = 2 * (face_cues + voice_cues) + 3 * len(sync.WINDOWS) + 1
        self.head = nn.ModuleDict(
            {"first": nn.Linear(features, 48), "last": nn.Linear(48, 1 + large)}
        )

    def read_crops(self, crops: Tensor) -> Tensor:
        """(tracks, frames, 112, 112) in 0..255 to (tracks, frames, features)."""
        assert self.crops is not None
        images = crops.reshape(-1, 1, CROP_SIZE, CROP_SIZE) / 64 - 2
        return self.crops(images).unflatten(0, crops.shape[:2]).float()

    @torch.no_grad()
    def logits(
        self, face: FaceTrack, sounds: Sequence[np.ndarray], look_ahead: float
    ) -> np.ndarray:
        looks = None
        if self.crops is not None:
            batches = torch.tensor(face.crops).split(_SCORING_BATCH)
            read = [
                self.read_crops(batch.to(next(self.parameters()))[None])[0] for batch in batches
            ]
            looks = torch.cat(read).cpu().numpy()
        weights = {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}
        return SyncScorer(weights).logits(face, sounds, look_ahead, looks)
