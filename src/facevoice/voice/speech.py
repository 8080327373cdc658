"""Speech detection with Silero VAD's weights.

Only the LSTM in that network carries state, so everything before it runs on many chunks at once
as matrix products. The probabilities are those of the model as shipped, and torch is not imported.
"""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file
from scipy.fft import rfft
from scipy.special import expit

from facevoice.voice.lstm import Lstm
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, standard_gain

if TYPE_CHECKING:
    # Only its weights are read. The import makes results follow its version.
    import silero_vad  # noqa: F401

CHUNK = 512
_CONTEXT = 64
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
        bias = weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]
        self.lstm = Lstm(weights["lstm_cell.weight_ih"], weights["lstm_cell.weight_hh"], bias)
        self.readout = weights["final_conv.weight"].ravel(), weights["final_conv.bias"]


_network = cache(_Network)


class SpeechDetector:
    """Gives the probability of speech in each 32 ms of one recording, fed in pieces of any size."""

    def __init__(self) -> None:
        self._waiting = np.zeros(_CONTEXT, np.float32)
        self._state = _network().lstm.first_state(1)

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
        states = network.lstm(encoded[:, None], self._state)[:, 0]
        weight, bias = network.readout
        return expit(np.maximum(states, 0) @ weight + bias)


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
