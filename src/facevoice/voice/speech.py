"""Speech detection with Silero VAD's weights.

Only the LSTM in that network carries state, so everything before it runs on many chunks at once
as matrix products. The probabilities are those of the model as shipped, and torch is not imported.
"""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from scipy.fft import rfft

from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, standard_gain

CHUNK = 512
_CONTEXT = 64
_HIDDEN = 128
_BATCH = 256
_STARTS_AT, _ENDS_BELOW = 0.5, 0.35
_SHORTEST_SPEECH, _SHORTEST_PAUSE, _PADDING = (SAMPLE_RATE * ms // 1000 for ms in (250, 100, 30))


def _unrolled(kernel: np.ndarray, length: int, stride: int) -> np.ndarray:
    """A padded convolution of width 3 over `length` steps, as one matrix."""
    centres = range(0, length, stride)
    matrix = np.zeros((length + 2, kernel.shape[1], len(centres), kernel.shape[0]), np.float32)
    for step, centre in enumerate(centres):
        matrix[centre : centre + 3, :, step] = kernel.T
    return matrix[1:-1].reshape(length * kernel.shape[1], -1)


class _Network:
    def __init__(self) -> None:
        path = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k.safetensors")
        weights = load_file(str(path))
        self.window = weights["stft_conv.weight"][0, 0]  # The basis at 0 Hz is the bare window.
        self.encoder = []
        for layer, (length, stride) in enumerate([(4, 1), (4, 2), (2, 2), (1, 1)], start=1):
            matrix = _unrolled(weights[f"conv{layer}.weight"], length, stride)
            self.encoder.append((matrix, np.tile(weights[f"conv{layer}.bias"], length // stride)))

        # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one tanh serves all four gates.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), _HIDDEN)
        self.gate_scale, self.gate_shift = halves, 1 - halves
        self.from_input = weights["lstm_cell.weight_ih"].T * halves
        self.from_state = np.ascontiguousarray(weights["lstm_cell.weight_hh"].T * halves)
        self.gate_bias = (weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]) * halves
        self.readout = weights["final_conv.weight"].ravel(), weights["final_conv.bias"]


_network = cache(_Network)


class SpeechDetector:
    """Gives the probability of speech in each 32 ms of one recording, fed in pieces of any size."""

    def __init__(self) -> None:
        self._waiting = np.zeros(_CONTEXT, np.float32)
        self._hidden = np.zeros(_HIDDEN, np.float32)
        self._cell = np.zeros(_HIDDEN, np.float32)

    def feed(self, audio: np.ndarray, *, last: bool = False) -> np.ndarray:
        """Probabilities for the chunks that `audio` (16 kHz, standard level) completes."""
        spare = (_CONTEXT - len(self._waiting) - len(audio)) % CHUNK if last else 0
        samples = np.concatenate([self._waiting, audio, np.zeros(spare)], dtype=np.float32)
        count = (len(samples) - _CONTEXT) // CHUNK
        self._waiting = samples[count * CHUNK :]
        if not count:
            return np.empty(0, np.float32)
        chunks = sliding_window_view(samples, _CONTEXT + CHUNK)[::CHUNK]
        return np.concatenate([self._run(chunks[i : i + _BATCH]) for i in range(0, count, _BATCH)])

    def _run(self, chunks: np.ndarray) -> np.ndarray:
        network = _network()
        mirrored = np.hstack([chunks, chunks[:, -2 : -2 - _CONTEXT : -1]])
        frames = sliding_window_view(mirrored, 256, axis=1)[:, ::128]
        encoded = np.abs(rfft(frames * network.window)).reshape(len(chunks), -1)
        for matrix, bias in network.encoder:
            encoded = np.maximum(encoded @ matrix + bias, 0)
        drives = encoded @ network.from_input + network.gate_bias

        states = np.empty((len(chunks), _HIDDEN), np.float32)
        gates = np.empty(4 * _HIDDEN, np.float32)
        admit, forget, candidate, emit = gates.reshape(4, _HIDDEN)
        hidden, cell = self._hidden, self._cell
        for drive, state in zip(drives, states, strict=True):
            np.dot(hidden, network.from_state, gates)
            gates += drive
            np.tanh(gates, gates)
            gates *= network.gate_scale
            gates += network.gate_shift
            cell *= forget
            admit *= candidate
            cell += admit
            hidden = np.tanh(cell, state)
            hidden *= emit
        self._hidden = hidden
        weight, bias = network.readout
        return 0.5 + 0.5 * np.tanh((np.maximum(states, 0) @ weight + bias) / 2)


def segments_from(probabilities: np.ndarray, samples: int) -> np.ndarray:
    """Speech as (n, 2) sample ranges, by Silero's default thresholds and durations."""
    spans, start, pause = [], None, None
    for index, probability in enumerate(probabilities.tolist()):
        now = index * CHUNK
        if probability >= _STARTS_AT:
            start, pause = now if start is None else start, None
        elif probability < _ENDS_BELOW and start is not None:
            pause = now if pause is None else pause
            if now - pause >= _SHORTEST_PAUSE:
                spans.append((start, pause))
                start = None
    if start is not None:
        spans.append((start, samples))
    segments = np.array(spans, np.int64).reshape(-1, 2)
    segments = segments[segments[:, 1] - segments[:, 0] > _SHORTEST_SPEECH]
    return (segments + np.array([-_PADDING, _PADDING])).clip(0, samples)


def speech_in_blocks(blocks: Iterable[np.ndarray], gain: float) -> np.ndarray:
    """Speech as (n, 2) sample ranges, in 16 kHz audio that `gain` brings to the standard level."""
    detector, probabilities, samples = SpeechDetector(), [], 0
    for block in blocks:
        probabilities.append(detector.feed(block * np.float32(gain)))
        samples += len(block)
    probabilities.append(detector.feed(np.empty(0), last=True))
    return segments_from(np.concatenate(probabilities), samples)


def speech_segments(audio: np.ndarray) -> np.ndarray:
    """Speech in 16 kHz audio of any level, as (n, 2) sample ranges."""
    return speech_in_blocks([audio], standard_gain(frame_levels(audio, SAMPLE_RATE)))


def speech_mask(segments: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether each time, in seconds, falls inside one of the sample ranges."""
    return np.searchsorted(segments.ravel(), times * SAMPLE_RATE, side="right") % 2 == 1
