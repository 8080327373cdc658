"""The convolutions with which the large `sync` reads the whole face."""

import numpy as np
import torch
from torch import Tensor, nn

from facevoice.face.geometry import CROP_SIZE

CROP_FEATURES = 128
_SCORING_BATCH = 256


class FaceNetwork(nn.Sequential):
    def __init__(self) -> None:
        layers: list[nn.Module] = [nn.AvgPool2d(2)]
        shapes = ((1, 24, 2), (24, 48, 2), (48, 64, 2), (64, 64, 1), (64, 64, 2))
        for inputs, outputs, stride in shapes:
            layers += [nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False)]
            layers += [nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        super().__init__(*layers, nn.Flatten(), nn.Linear(64 * 4 * 4, CROP_FEATURES))

    def forward(self, crops: Tensor) -> Tensor:
        """(..., 112, 112) in 0..255 to (..., features)."""
        images = crops.reshape(-1, 1, CROP_SIZE, CROP_SIZE) / 64 - 2
        return super().forward(images).unflatten(0, crops.shape[:-2]).float()

    @torch.no_grad()
    def read(self, crops: np.ndarray) -> np.ndarray:
        like = next(self.parameters())
        batches = torch.tensor(crops).split(_SCORING_BATCH)
        return torch.cat([self(batch.to(like)) for batch in batches]).cpu().numpy()
