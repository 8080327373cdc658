import numpy as np
import pytest
import silero_vad
import torch
from hypothesis import given
from hypothesis import strategies as st
from silero_vad.utils_vad import get_speech_timestamps_from_probs

from facevoice.media.decode import Recording
from facevoice.voice.speech import SpeechDetector, segments_from, speech_segments


@pytest.fixture(scope="module")
def speech(shared_data):
    paths = sorted((shared_data / "grid").glob("*/*.mpg"))[::20]
    return np.concatenate([Recording(path).audio() for path in paths])


def test_probabilities_are_sileros_however_the_audio_is_fed(speech):
    reference = silero_vad.load_silero_vad(onnx=True)
    expected = reference.audio_forward(torch.from_numpy(speech)[None], 16_000)
    detector = SpeechDetector()
    pieces = [detector.feed(piece) for piece in np.split(speech, [100, 700, 9000, 9001])]
    found = np.concatenate([*pieces, detector.feed(np.empty(0), last=True)])
    np.testing.assert_allclose(found, expected[0], atol=1e-3)


@given(st.lists(st.tuples(st.sampled_from([0.1, 0.4, 0.9]), st.integers(1, 12)), min_size=1))
def test_segments_are_sileros(runs):
    probabilities = np.repeat(*zip(*runs, strict=True))
    expected = get_speech_timestamps_from_probs(list(probabilities))
    found = segments_from(probabilities, 512 * len(probabilities))
    assert found.tolist() == [[segment["start"], segment["end"]] for segment in expected]


def test_quiet_speech_is_found_and_noise_is_not(speech):
    np.testing.assert_array_equal(speech_segments(speech / 1000), speech_segments(speech))
    assert not len(speech_segments(np.random.default_rng(0).normal(0, 0.01, 48_000)))
