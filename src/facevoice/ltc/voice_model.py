"""A trained classifier of speech, which is saved, loaded in one call, and labels new audio."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from torch import nn

from facevoice.errors import InputError
from facevoice.io.checkpoints import load_checkpoint, save_checkpoint
from facevoice.ltc.networks import Architecture, Network
from facevoice.ltc.sequences import padded
from facevoice.settings import Settings
from facevoice.voice.mfcc import frame_times, mfcc
from facevoice.voice.settings import SAMPLE_RATE, FeatureSettings, MfccSettings
from facevoice.voice.signal import as_mono, resample
from facevoice.voice.speech import speech_mask, speech_segments

_KIND = "ltc"
_WINDOWS_AT_ONCE = 32


class Listening(Settings):
    """How the training audio became sequences. New audio is treated in the same way."""

    features: FeatureSettings
    speech_only: bool
    window_seconds: float = Field(gt=0)


class VoiceModel(nn.Module):
    """The networks of all folds, whose probabilities are averaged."""

    def __init__(self, networks: list[Network], classes: list[str], listening: Listening) -> None:
        super().__init__()
        self.networks: Any = nn.ModuleList(networks)
        self.classes, self.listening = classes, listening

    def _windows(self, audio: ArrayLike, sample_rate: int) -> list[np.ndarray]:
        samples = as_mono(audio, sample_rate)
        if not samples.any():
            raise InputError("The audio is empty or silent, so there is nothing to label.")
        samples = resample(
            samples / np.float32(max(samples.max(), -1.0 * samples.min())), sample_rate
        )
        speech = np.array([[0, len(samples)]])
        if self.listening.speech_only:
            speech = speech_segments(samples)
        settings = MfccSettings(**self.listening.features.model_dump())
        size = round(self.listening.window_seconds * SAMPLE_RATE)
        windows = []
        for start in range(speech[0, 0], speech[-1, 1], size) if len(speech) else []:
            frames = mfcc(samples[start : min(start + size, speech[-1, 1])], SAMPLE_RATE, settings)
            spoken = speech_mask(speech, start / SAMPLE_RATE + frame_times(len(frames)))
            if spoken.any():
                windows.append(frames[spoken])
        if not windows:
            raise InputError(
                "No speech was found in the audio. Give a longer or clearer recording."
            )
        return windows

    def probabilities(self, audio: ArrayLike, sample_rate: int) -> dict[str, float]:
        """Each class's probability for one channel of audio, at any rate and level."""
        windows = self._windows(audio, sample_rate)
        total = np.zeros(len(self.classes))
        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            batch = padded(windows[first : first + _WINDOWS_AT_ONCE])
            for network in self.networks:
                total += batch.lengths @ np.exp(network.log_probabilities(batch))
        return dict(zip(self.classes, (total / total.sum()).tolist(), strict=True))

    def predict(self, audio: ArrayLike, sample_rate: int) -> str:
        """The likeliest class."""
        probabilities = self.probabilities(audio, sample_rate)
        return max(probabilities, key=probabilities.__getitem__)

    def save(self, path: Path) -> None:
        metadata = {
            "networks": [network.architecture.model_dump() for network in self.networks],
            "classes": self.classes,
            "listening": self.listening.model_dump(),
        }
        save_checkpoint(path, self, _KIND, metadata)


def _build(metadata: dict[str, Any]) -> VoiceModel:
    networks = [Network(Architecture(**network)) for network in metadata["networks"]]
    return VoiceModel(networks, metadata["classes"], Listening(**metadata["listening"]))


def load_voice_model(path: Path | str) -> VoiceModel:
    """Open a model that the `ltc` branch saved, such as `results/NAME/ltc/ltc.safetensors`."""
    return load_checkpoint(path, _KIND, _build)[0]
