import librosa
import numpy as np
import pytest
import python_speech_features
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import facevoice as fv
from facevoice.voice.mfcc import mfcc
from facevoice.voice.settings import CVMC_MFCC

NOISE = np.random.default_rng(0).normal(0, 0.1, 30_000)
AUDIO = scipy.signal.lfilter([1], [1, -1.2, 0.7], NOISE) * np.sin(np.arange(30_000) / 2000) ** 2


def from_librosas_parts(audio):
    emphasised = librosa.effects.preemphasis(audio, coef=0.97, zi=0)
    window = np.hamming(400)
    spectra = librosa.stft(
        np.pad(emphasised, 56),
        n_fft=512,
        hop_length=160,
        win_length=400,
        window=window,
        center=False,
    )
    filters = python_speech_features.get_filterbanks(40, 512, 16_000, 20, 8000)
    energies = filters @ np.abs(spectra) ** 2 / 512
    cepstra = librosa.feature.mfcc(S=np.log(energies.clip(1e-10 * energies.max())), n_mfcc=13)
    cepstra[0] -= cepstra[0].max()
    deltas = librosa.feature.delta(cepstra, width=5, mode="nearest") / 2
    return np.vstack(
        [cepstra, deltas, librosa.feature.delta(deltas, width=5, mode="nearest") / 2]
    ).T


def test_agrees_with_librosas_parts():
    np.testing.assert_allclose(fv.mfcc(AUDIO, 16_000), from_librosas_parts(AUDIO), atol=1e-3)


def test_the_cvmc_recipe_is_python_speech_features():
    expected = python_speech_features.mfcc(AUDIO * 32768)
    np.testing.assert_allclose(mfcc(AUDIO * 32768, 16_000, CVMC_MFCC), expected, atol=5e-3)


@given(st.floats(1 / 400, 400))
def test_gain_changes_nothing(gain):
    audio = np.pad(AUDIO, 2000)
    np.testing.assert_allclose(fv.mfcc(audio * gain, 16_000), fv.mfcc(audio, 16_000), atol=1e-3)


@given(st.integers(1, 3000))
def test_the_number_of_frames(samples):
    rows = fv.mfcc(NOISE[:samples], 16_000)
    assert rows.shape == (1 + max(samples - 400, 0) // 160, 39) and np.isfinite(rows).all()


def test_another_rate_is_resampled():
    resampled = librosa.resample(AUDIO, orig_sr=44_100, target_sr=16_000, res_type="polyphase")
    np.testing.assert_allclose(fv.mfcc(AUDIO, 44_100), from_librosas_parts(resampled), atol=1e-3)


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        ([], 16_000, "empty"),
        (np.ones((9, 2)), 16_000, "one channel"),
        ([np.nan], 16_000, "NaN"),
        (AUDIO, 0, "rate"),
    ],
)
def test_bad_audio_is_refused(audio, rate, cause):
    with pytest.raises(fv.InputError, match=cause):
        fv.mfcc(audio, rate)
