"""The CVMC network: one still face and 3 s of MFCCs, each through a tower of convolutions.

`transfer` is the same network with VGG16's convolutions as the visual tower.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from facevoice.asd.data.faces import FaceTrack
from facevoice.asd.data.sounds import MFCC_MARGIN, MFCC_RATE, SAMPLE_ROWS, sample_starts
from facevoice.errors import InputError

_VOICE_FEATURES, _FACE_FEATURES, _VGG_FEATURES = 4736, 25088, 4608
_VGG_BLOCKS = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_SCORING_BATCH = 32


def _tower() -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in ((1, 64), (64, 128), (128, 128)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.BatchNorm2d(outputs), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Conv2d(128, 128, 3, padding=1), nn.Flatten())


class VggTower(nn.Module):
    """VGG16's convolutions, under the names that its published weights have."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential()
        self._block_ends = [0]
        inputs = 3
        for outputs, count in _VGG_BLOCKS:
            for _ in range(count):
                convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
                # Torch's default scale would fade to nothing over 13 layers without normalisation.
                nn.init.kaiming_normal_(convolution.weight, nonlinearity="relu")
                self.features.extend([convolution, nn.ReLU(inplace=True)])
                inputs = outputs
            self.features.append(nn.MaxPool2d(2))
            self._block_ends.append(len(self.features))

    def freeze(self, blocks: int) -> None:
        self.features[: self._block_ends[blocks]].requires_grad_(False)

    def load_pretrained(self, path: Path) -> None:
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "pt") as file:
                self.load_state_dict({name: file.get_tensor(name) for name in self.state_dict()})
        except (SafetensorError, RuntimeError) as error:
            raise InputError(
                f"{path}: these are not VGG16's weights ({error}). "
                "Set asd.transfer.weights to timm/vgg16.tv_in1k, or to a copy of it."
            ) from None

    def forward(self, crops: torch.Tensor) -> torch.Tensor:
        mean, spread = crops.new_tensor([_IMAGENET_MEAN, _IMAGENET_SPREAD])[..., None, None]
        return self.features((crops / 255 - mean) / spread).flatten(1)


class TwoTower(nn.Module):
    pixels: tuple[str, ...] = ("crops",)
    look_aheads: tuple[float, ...] = (MFCC_MARGIN,)

    def __init__(self, fusion: str = "concat", *, vgg: bool = False) -> None:
        super().__init__()
        self.voice = _tower()
        self.face = VggTower() if vgg else _tower()
        joined = _VOICE_FEATURES + (_VGG_FEATURES if vgg else _FACE_FEATURES)
        self.gate = nn.Linear(joined, 1) if fusion == "gate" else None
        self.head = nn.Sequential(
            nn.Linear(joined, 1024), nn.ReLU(), nn.Linear(1024, 128), nn.ReLU(), nn.Linear(128, 2)
        )
        for tower in (self.voice, self.face):
            tower.to(memory_format=torch.channels_last)

    def forward(self, crops: torch.Tensor, mfcc: torch.Tensor) -> torch.Tensor:
        """Two logits a sample, from crops (n, 112, 112) in 0..255 and MFCCs (n, 299, 13)."""
        return self._fuse(self.voice(mfcc[:, None]), self.face(crops[:, None]))

    def _fuse(self, voice: torch.Tensor, face: torch.Tensor) -> torch.Tensor:
        if self.gate is not None:
            share = self.gate(torch.cat([voice, face], dim=1)).sigmoid()
            voice, face = 2 * share * voice, 2 * (1 - share) * face
        return self.head(torch.cat([voice, face], dim=1))

    @staticmethod
    def sound_feature(look_ahead: float) -> str:
        return "mfcc"

    @torch.no_grad()
    def logits(
        self, face: FaceTrack, sounds: Sequence[np.ndarray], look_ahead: float
    ) -> np.ndarray:
        assert face.crops is not None
        device = next(self.parameters()).device
        # Rows beyond the look-ahead repeat the last one within it.
        last = int((MFCC_MARGIN + look_ahead) * MFCC_RATE) - 2
        rows = sample_starts(face.times)[:, None] + np.arange(SAMPLE_ROWS).clip(max=last)
        logits = np.empty((len(sounds), len(rows)))
        for start in range(0, len(rows), _SCORING_BATCH):
            batch = slice(start, start + _SCORING_BATCH)
            seen = self.face(torch.tensor(face.crops[batch, None], device=device).float())
            for index, sound in enumerate(sounds):
                heard = self.voice(torch.tensor(sound[rows[batch]][:, None], device=device))
                logits[index, batch] = self._fuse(heard, seen).diff()[:, 0].cpu().numpy()
        return logits
