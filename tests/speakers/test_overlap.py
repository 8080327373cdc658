import numpy as np
import pytest

from facevoice.errors import InputError
from facevoice.io.sound_models import SEGMENTATION
from facevoice.voice.overlap import overlap_chances
from facevoice.voice.segmentation import Segmentation
from fixtures.ordinary import sound_of


def test_the_classes_of_a_chirp():
    chirp = np.sin(np.arange(8000, dtype=np.float32) ** 2 / 30_000)
    expected = [
        [0.0808, 0.0476, 0.3778, 0.2652, 0.0438, 0.0356, 0.1491],
        [0.0746, 0.0452, 0.4525, 0.2542, 0.0332, 0.0218, 0.1185],
        [0.1171, 0.0499, 0.4434, 0.2502, 0.0266, 0.0117, 0.1012],
    ]
    classes = Segmentation(SEGMENTATION.fetch())([chirp])
    np.testing.assert_allclose(classes[0, [0, 13, 25]], expected, atol=5e-4)


def test_planted_overlap_is_found_in_each_chunk_of_a_long_sound(shared_data):
    """A news reader talks alone from 47 s on. The other one is laid over two parts of that."""
    news = sound_of(shared_data / "talk/c20.mp4")
    sound, other = news[48 * 16_000 :].copy(), news[26 * 16_000 : 28 * 16_000]
    for second in (2, 11):
        sound[second * 16_000 :][: len(other)] += other
    segment, at = Segmentation(SEGMENTATION.fetch()), np.arange(0, 15 * 16_000, 160)
    chances = overlap_chances(segment, lambda begin, end: sound[begin:end], len(sound), at)
    by_second = chances.reshape(15, -1).mean(axis=1)
    assert by_second[2:4].max() > 0.5 and by_second[11:13].max() > 0.5
    assert np.delete(by_second, [2, 3, 11, 12]).max() < 0.5


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"something else")
    with pytest.raises(InputError, match="sha256 differs"):
        SEGMENTATION.fetch(tmp_path)
