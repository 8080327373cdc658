"""The loop over time of an LSTM layer, which two of the pretrained sound models have."""

import numpy as np
from numba import njit

from facevoice.stats.kernels import OPTIONS, multiply, sigmoid, tanh


@njit(**OPTIONS)
def _loop(
    drives: np.ndarray, from_state: np.ndarray, state: np.ndarray, outputs: np.ndarray
) -> None:
    steps, sequences, size = outputs.shape
    gates = np.empty((sequences, 4 * size), np.float32)
    for step in range(steps):
        multiply(outputs[step - 1] if step else state[0], from_state, gates)
        for sequence in range(sequences):
            gate, drive = gates[sequence], drives[step, sequence]
            cell, output = state[1, sequence], outputs[step, sequence]
            for unit in range(4 * size):
                gate[unit] += drive[unit]
            admit, forget = gate[:size], gate[size : 2 * size]
            candidate, emit = gate[2 * size : 3 * size], gate[3 * size :]
            for unit in range(size):
                kept = sigmoid(forget[unit]) * cell[unit]
                cell[unit] = kept + sigmoid(admit[unit]) * tanh(candidate[unit])
            for unit in range(size):
                output[unit] = sigmoid(emit[unit]) * tanh(cell[unit])


class Lstm:
    """Weights are laid out as in torch: (4 x units, inputs), with the gates i, f, g and o."""

    def __init__(self, from_input: np.ndarray, from_state: np.ndarray, bias: np.ndarray) -> None:
        self._from_input, self._bias = from_input.T, bias
        self._from_state = np.ascontiguousarray(from_state.T)

    def first_state(self, sequences: int) -> np.ndarray:
        """The output and the cell before the first step."""
        return np.zeros((2, sequences, len(self._from_state)), np.float32)

    def __call__(self, x: np.ndarray, state: np.ndarray | None = None) -> np.ndarray:
        """The outputs for (steps, sequences, inputs). A `state` is advanced in place."""
        steps, sequences, inputs = x.shape
        state = self.first_state(sequences) if state is None else state
        drives = x.reshape(-1, inputs) @ self._from_input
        drives += self._bias
        outputs = np.empty((steps, *state[0].shape), np.float32)
        _loop(drives.reshape(steps, sequences, -1), self._from_state, state, outputs)
        state[0] = outputs[-1]
        return outputs
