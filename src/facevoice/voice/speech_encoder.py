"""What is being said, as the first two layers of Whisper tiny's encoder describe it.

The audio is not padded to 30 s, and torch is not imported: either would cost more than the work.
"""

import numpy as np

from facevoice.voice.signal import at_standard_level
from facevoice.voice.spectrogram import mel_power

WIDTH = 384
_LAYERS, _HEADS, _BANDS = 2, 6, 80
_DECADES = 8  # The range of power that Whisper keeps.


def _gelu(x: np.ndarray) -> np.ndarray:
    """By the approximation with tanh, which is several times as fast as erf."""
    gate = np.tanh(x * (0.7978846 + 0.0356774 * x * x))
    gate += 1
    gate *= x
    gate /= 2
    return gate


class SpeechEncoder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights

    def __call__(self, audio: np.ndarray) -> np.ndarray:
        """(rows, 384), a row centred on every 20 ms of up to 30 s of audio at any level."""
        power = mel_power(at_standard_level(audio), _BANDS)[:-1]
        decades = np.log10(power.clip(min=1e-10))
        x = (decades.clip(min=decades.max() - _DECADES) + 4) / 4
        x = self._convolve("conv2", self._convolve("conv1", x, stride=1), stride=2)
        positions = self._weights["embed_positions.weight"][: len(x)]
        x += positions
        for layer in (f"layers.{number}" for number in range(_LAYERS)):
            x += self._attend(f"{layer}.self_attn", self._norm(f"{layer}.self_attn_layer_norm", x))
            hidden = self._linear(f"{layer}.fc1", self._norm(f"{layer}.final_layer_norm", x))
            x += self._linear(f"{layer}.fc2", _gelu(hidden))
        # Where a row stands in the piece says nothing of the speech.
        return x - positions

    def _linear(self, name: str, x: np.ndarray) -> np.ndarray:
        weight = self._weights[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + self._weights.get(f"{name}.bias", 0)

    def _convolve(self, name: str, x: np.ndarray, stride: int) -> np.ndarray:
        padded = np.pad(x, [(1, 1), (0, 0)])
        taps = np.lib.stride_tricks.sliding_window_view(padded, 3, axis=0)[::stride]
        return _gelu(self._linear(name, taps.reshape(len(taps), -1)))

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        standard = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _attend(self, name: str, x: np.ndarray) -> np.ndarray:
        queries, keys, values = (
            self._linear(f"{name}.{part}_proj", x).reshape(len(x), _HEADS, -1).swapaxes(0, 1)
            for part in "qkv"
        )
        attention = (queries * (WIDTH // _HEADS) ** -0.5) @ keys.mT
        attention -= attention.max(2, keepdims=True)
        np.exp(attention, out=attention)
        mixed = attention @ values / attention.sum(2, keepdims=True)
        return self._linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(len(x), WIDTH))
