"""How a voice sounds, by the weights of Resemblyzer's encoder: three LSTMs over mel power.

Embeddings serve to compare the voices within one file, and are never stored.
"""

from collections.abc import Sequence

import numpy as np

from facevoice.voice.lstm import Lstm
from facevoice.voice.spectrogram import mel_power

_BANDS, _LAYERS = 40, 3
_RMS = 0.05  # It reads power, not its logarithm, so the level must be near that of its training.


class VoiceEncoder:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._layers = [
            Lstm(
                weights[f"lstm.weight_ih_l{layer}"],
                weights[f"lstm.weight_hh_l{layer}"],
                weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"],
            )
            for layer in range(_LAYERS)
        ]
        self._readout, self._readout_bias = weights["linear.weight"].T, weights["linear.bias"]

    def __call__(self, pieces: Sequence[np.ndarray]) -> np.ndarray:
        """A unit vector for each piece of 16 kHz speech. It was trained on pieces of 1.6 s."""
        spectra = [mel_power(piece * _RMS / (piece.std() or 1), _BANDS) for piece in pieces]
        lengths = np.array([len(spectrum) for spectrum in spectra])
        x = np.zeros((lengths.max(), len(pieces), _BANDS), np.float32)
        for number, spectrum in enumerate(spectra):
            x[: len(spectrum), number] = spectrum
        for layer in self._layers:
            x = layer(x)
        last = x[lengths - 1, np.arange(len(pieces))]
        embeddings = (last @ self._readout + self._readout_bias).clip(0)
        return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True).clip(1e-9)
