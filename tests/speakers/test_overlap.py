import numpy as np
import pytest

from facevoice.errors import InputError
from facevoice.io.sound_models import OVERLAP_DETECTOR
from facevoice.voice.overlap import OverlapDetector


def test_it_gives_what_onnx_runtime_gave_for_a_chirp():
    chirp = np.sin(np.arange(8000, dtype=np.float32) ** 2 / 30_000)
    expected = [
        [0.0808, 0.0476, 0.3778, 0.2652, 0.0438, 0.0356, 0.1491],
        [0.0746, 0.0452, 0.4525, 0.2542, 0.0332, 0.0218, 0.1185],
        [0.1171, 0.0499, 0.4434, 0.2502, 0.0266, 0.0117, 0.1012],
    ]
    classes = OverlapDetector(OVERLAP_DETECTOR.fetch()).classify([chirp])
    np.testing.assert_allclose(classes[0, [0, 13, 25]], expected, atol=5e-4)


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"something else")
    with pytest.raises(InputError, match="sha256 differs"):
        OVERLAP_DETECTOR.fetch(tmp_path)
