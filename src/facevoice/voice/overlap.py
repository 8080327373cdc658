"""Where two voices sound at once, by the weights of pyannote's segmentation model.

The network is SincNet, four bidirectional LSTMs and a classifier, here without torch. It also
tells up to three voices apart, but often takes two for one, so only their number is used.
"""

from collections.abc import Callable
from functools import reduce
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from facevoice.voice.lstm import Lstm
from facevoice.voice.settings import SAMPLE_RATE

_CHUNK, _CONTEXT = 10 * SAMPLE_RATE, SAMPLE_RATE  # It was trained on ten seconds.
_FRAME_HOP, _FIRST_FRAME = 270, 495  # Samples between its outputs, and to the first one's middle.
_SHORTEST = SAMPLE_RATE // 2
_BATCH = 6
_STRIDES, _POOL, _LSTMS = (10, 1, 1), 3, 4
_TWO_VOICES = slice(4, 7)  # Its classes are silence, each of three voices, and each pair.


def _leaky(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0.01 * x)


class OverlapDetector:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights
        self._lstms = [[self._lstm(layer, way) for way in (0, 1)] for layer in range(_LSTMS)]

    def _lstm(self, layer: int, direction: int) -> Lstm:
        def in_torch_order(part: str) -> np.ndarray:
            values = self._weights[f"lstm.{layer}.{part}"][direction]
            values = values.reshape(2, -1).sum(axis=0) if part == "bias" else values
            admit, emit, forget, candidate = np.split(values, 4)
            return np.concatenate([admit, forget, candidate, emit])

        return Lstm(*map(in_torch_order, ("input", "state", "bias")))

    def __call__(
        self, read: Callable[[int, int], np.ndarray], samples: int, at: np.ndarray
    ) -> np.ndarray:
        """The chance of two voices at each of the rising samples `at`, in a sound of any length."""
        chances = np.zeros(len(at), np.float32)
        if samples < _SHORTEST:
            return chances
        length = min(samples, _CHUNK)
        count = 1 + ceil((samples - length) / (_CHUNK - 2 * _CONTEXT))
        starts = np.linspace(0, samples - length, count).astype(int)
        # Each sample is judged by the chunk in whose middle it lies.
        shares = np.split(
            np.arange(len(at)), at.searchsorted((starts[1:] + starts[:-1] + length) / 2)
        )
        chunks = [(start, share) for start, share in zip(starts, shares, strict=True) if len(share)]
        for first in range(0, len(chunks), _BATCH):
            batch = chunks[first : first + _BATCH]
            classes = self.classify([read(start, start + length) for start, _ in batch])
            middles = _FIRST_FRAME + _FRAME_HOP * np.arange(classes.shape[1])
            for (start, share), own in zip(batch, classes, strict=True):
                chances[share] = np.interp(at[share] - start, middles, own[:, _TWO_VOICES].sum(1))
        return chances

    def classify(self, chunks: list[np.ndarray]) -> np.ndarray:
        """(chunks, frames, 7) chances, for equally long pieces of 16 kHz sound."""
        x = np.stack([self._sincnet(chunk) for chunk in chunks], axis=1)
        for forward, backward in self._lstms:
            x = np.concatenate([forward(x), backward(x[::-1])[::-1]], axis=-1)
        for name in ("linear.0", "linear.1"):
            x = _leaky(x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])
        logits = x @ self._weights["classifier.weight"] + self._weights["classifier.bias"]
        return softmax(logits, axis=-1).swapaxes(0, 1)

    def _normalised(self, name: str, x: np.ndarray) -> np.ndarray:
        standard = (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + np.float32(1e-5))
        return standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _sincnet(self, audio: np.ndarray) -> np.ndarray:
        x = self._normalised("sincnet.wav_norm1d", audio[:, None])
        for layer, stride in enumerate(_STRIDES):
            kernel = self._weights[f"sincnet.conv1d.{layer}.weight"]
            windows = sliding_window_view(x, kernel.shape[-1], axis=0)[::stride]
            x = np.ascontiguousarray(windows).reshape(len(windows), -1)
            x = x @ kernel.reshape(len(kernel), -1).T
            # The later layers' biases would be undone by the normalisation.
            x = np.abs(x) if layer == 0 else x
            pooled = reduce(np.maximum, (x[at::_POOL][: len(x) // _POOL] for at in range(_POOL)))
            x = _leaky(self._normalised(f"sincnet.norm1d.{layer}", pooled))
        return x
