"""How a voice sounds, by the weights of Resemblyzer's encoder: three LSTMs over mel power.

Embeddings serve to compare the voices within one file, and are never stored.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from facevoice.voice.spectrogram import mel_power

_BANDS, _LAYERS, _HIDDEN = 40, 3, 256
_RMS = 0.05  # It reads power, not its logarithm, so the level must be near that of its training.


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)


class VoiceEncoder:
    def __init__(self, path: Path) -> None:
        self._weights = load_file(path)

    def __call__(self, pieces: Sequence[np.ndarray]) -> np.ndarray:
        """A unit vector for each piece of 16 kHz speech. It was trained on pieces of 1.6 s."""
        spectra = [mel_power(piece * _RMS / (piece.std() or 1), _BANDS) for piece in pieces]
        lengths = np.array([len(spectrum) for spectrum in spectra])
        x = np.zeros((lengths.max(), len(pieces), _BANDS), np.float32)
        for number, spectrum in enumerate(spectra):
            x[: len(spectrum), number] = spectrum
        for layer in range(_LAYERS):
            x = self._lstm(layer, x)
        last = x[lengths - 1, np.arange(len(pieces))]
        embeddings = (last @ self._weights["linear.weight"].T + self._weights["linear.bias"]).clip(
            0
        )
        return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1e-9)

    def _lstm(self, layer: int, x: np.ndarray) -> np.ndarray:
        from_input, from_state, input_bias, state_bias = (
            self._weights[f"lstm.{name}_l{layer}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        steps, pieces, width = x.shape
        drives = x.reshape(-1, width) @ from_input.T + (input_bias + state_bias)
        from_state = np.ascontiguousarray(from_state.T)
        states = np.empty((steps, pieces, _HIDDEN), np.float32)
        hidden = cell = np.zeros((pieces, _HIDDEN), np.float32)
        for step, drive in enumerate(drives.reshape(steps, pieces, -1)):
            admit, forget, candidate, emit = np.split(drive + hidden @ from_state, 4, axis=1)
            cell = _sigmoid(forget) * cell + _sigmoid(admit) * np.tanh(candidate)
            states[step] = hidden = _sigmoid(emit) * np.tanh(cell)
        return states
