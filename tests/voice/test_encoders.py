import numpy as np
import pytest
import torch

from facevoice.demo.people import make_stranger
from facevoice.demo.speech import add_speech, plan_speech, room_noise
from facevoice.errors import InputError
from facevoice.io.sound_models import SPEECH_ENCODER, VOICE_ENCODER
from facevoice.voice.signal import at_standard_level
from facevoice.voice.spectrogram import mel_power
from facevoice.voice.speech_encoder import SpeechEncoder
from facevoice.voice.voice_encoder import VoiceEncoder

librosa = pytest.importorskip("librosa")


@pytest.fixture(scope="module")
def speech():
    rng = np.random.default_rng(0)
    audio = room_noise(3, rng)
    add_speech(audio, plan_speech(0.2, 2.8, rng), make_stranger(rng).voice, rng)
    return at_standard_level(audio)


def tensors(model):
    return {name: torch.tensor(values) for name, values in model.fetch().items()}


def librosa_mel(audio, bands):
    return librosa.feature.melspectrogram(
        y=audio, sr=16_000, n_fft=400, hop_length=160, n_mels=bands
    ).T


@pytest.mark.parametrize("bands", [40, 80])
def test_the_spectrogram_is_librosas(speech, bands):
    np.testing.assert_allclose(mel_power(speech, bands), librosa_mel(speech, bands), rtol=2e-3)


def test_the_speech_encoder_is_whispers_at_any_level(speech):
    transformers = pytest.importorskip("transformers")
    config = transformers.WhisperConfig(encoder_layers=2, max_source_positions=150)
    whisper = transformers.models.whisper.modeling_whisper.WhisperEncoder(config).eval()
    weights = tensors(SPEECH_ENCODER)
    positions = weights["embed_positions.weight"] = weights["embed_positions.weight"][:150]
    whisper.layer_norm = torch.nn.Identity()
    whisper.load_state_dict(weights)
    extractor = transformers.WhisperFeatureExtractor(chunk_length=3)
    features = extractor(speech, sampling_rate=16_000, return_tensors="pt").input_features
    with torch.no_grad():
        expected = (whisper(features).last_hidden_state[0] - positions).numpy()
    found = SpeechEncoder(SPEECH_ENCODER.fetch())(speech / 50)
    # The ends differ, since Whisper mirrors the audio there.
    assert np.abs(found - expected)[3:-3].mean() < 0.01 * expected.std(axis=0).mean()


def test_the_voice_encoder_is_torchs_lstm_for_pieces_of_any_length(speech):
    weights = tensors(VOICE_ENCODER)
    network = torch.nn.ModuleDict(
        {"lstm": torch.nn.LSTM(40, 256, 3), "linear": torch.nn.Linear(256, 256)}
    )
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    pieces = [speech[:25_600], speech[30_000:40_000]]
    for piece, found in zip(pieces, VoiceEncoder(VOICE_ENCODER.fetch())(pieces), strict=True):
        states, _ = network.lstm(torch.tensor(librosa_mel(piece * 0.05 / piece.std(), 40)))
        expected = network.linear(states[-1]).relu().detach()
        np.testing.assert_allclose(found, expected / expected.norm(), atol=1e-4)


@pytest.mark.parametrize("fetch", [SPEECH_ENCODER.fetch, VOICE_ENCODER.fetch])
@pytest.mark.parametrize("content", [None, b"another model"])
def test_a_folder_without_the_right_model_is_refused(tmp_path, fetch, content):
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
        (tmp_path / "pretrained.pt").write_bytes(content)
    with pytest.raises(InputError, match="missing, or not the"):
        fetch(tmp_path)
