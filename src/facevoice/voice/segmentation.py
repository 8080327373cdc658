"""pyannote's segmentation model, which tells up to three voices apart in ten seconds of sound."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from facevoice.io.sound_models import GRAPH, Weights

FRAME_HOP, FIRST_FRAME = 270, 495  # Samples between its outputs, and to the first one's middle.
TWO_VOICES = slice(4, 7)  # Its classes are silence, each of three voices, and each pair.


class Segmentation:
    def __init__(self, weights: Weights) -> None:
        import onnxruntime  # It takes 40 MB, which recordings with no voice to check are spared.

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = weights[GRAPH].tobytes()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, chunks: Sequence[np.ndarray]) -> np.ndarray:
        """The (chunks, frames, 7) chances of each class, in equally long pieces of 16 kHz sound."""
        (logits,) = self._session.run(None, {"input_values": np.stack(chunks)[:, None]})
        return softmax(logits, axis=-1)
