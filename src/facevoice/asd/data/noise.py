"""Generated rooms, music and noise, so that a model learns to hear speech through them."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from facevoice.voice.settings import SAMPLE_RATE

_SCALE = [0, 2, 4, 5, 7, 9, 12]  # Semitones.
_HARMONICS = np.arange(1, 9)


def _music(samples: int, rng: np.random.Generator) -> np.ndarray:
    """Three parts that each play random notes of one scale, and a drum."""
    beat = int(rng.uniform(0.15, 0.5) * SAMPLE_RATE)
    drum = rng.normal(size=beat) * np.exp(-30 * np.arange(beat) / SAMPLE_RATE)
    music = np.outer(rng.random(samples // beat + 1), drum).ravel()[:samples]
    for lowest_hz in (110, 190, 330):
        times = np.arange(beat * rng.choice([1, 2, 4]), dtype=np.float32) / SAMPLE_RATE
        timbre = rng.random(len(_HARMONICS)) / _HARMONICS ** rng.uniform(0.5, 1.5)
        pitches = lowest_hz * 2 ** (np.array(_SCALE) / 12)
        phases = (2 * np.pi * np.outer(pitches, _HARMONICS)).astype(np.float32)[..., None] * times
        notes = timbre @ np.sin(phases) * np.exp(-rng.uniform(0.5, 8) * times)
        music += notes[rng.integers(len(notes), size=samples // len(times) + 1)].ravel()[:samples]
    return music


def _filtered(audio: np.ndarray, low_hz: float, high_hz: float, order: int) -> np.ndarray:
    size = next_fast_len(len(audio), real=True)
    hertz = rfftfreq(size, 1 / SAMPLE_RATE) + 1
    response = 1 / ((1 + (low_hz / hertz) ** order) * (1 + (hertz / high_hz) ** order))
    return irfft(rfft(audio, size) * response, size)[: len(audio)]


def _in_a_room(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    length = int(rng.uniform(0.1, 0.7) * SAMPLE_RATE)
    echoes = rng.normal(size=length) * np.exp(np.linspace(0, -7, length))
    echoes *= rng.uniform(0.2, 1.2) / np.linalg.norm(echoes)
    echoes[0] = 1
    size = next_fast_len(len(audio) + length, real=True)
    return irfft(rfft(audio, size) * rfft(echoes, size), size)[: len(audio)]


def add_noise(audio: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """16 kHz audio with music, noise or a second voice behind it, often in a reverberant room."""
    if not audio.any():
        return audio
    if rng.random() < 0.6:
        audio = _in_a_room(audio, rng)
    kind = rng.choice(["music", "noise", "voice"])
    if kind == "music":
        behind, decibels = _music(len(audio), rng), rng.uniform(3, 15)
    elif kind == "noise":
        behind = _filtered(rng.normal(size=len(audio)), 0, rng.uniform(100, 7000), order=1)
        decibels = rng.uniform(3, 25)
    else:
        behind, decibels = np.roll(audio, len(audio) // 2), rng.uniform(5, 18)
    audio = audio + behind * audio.std() / (behind.std() or 1) * 10 ** (-decibels / 20)
    if rng.random() < 0.4:
        audio = _filtered(audio, rng.uniform(50, 400), rng.uniform(3000, 7500), order=4)
    return audio.astype(np.float32)
