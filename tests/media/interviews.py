"""Cutting interviews together from GRID clips, three seconds a turn."""

import numpy as np

from facevoice.corpus.features import voice_features
from facevoice.voice.settings import MfccSettings
from facevoice.voice.speech import speech_mask, speech_segments

TURN = 48_000


def turn_sound(audio):
    return np.pad(audio, (0, TURN))[:TURN]


def interview(grid, seen, asking, own_turns, clips=9):
    """While the other person asks, the seen one waits: their first frames, back and forth."""
    frames, audio = [], []
    for turn, own in enumerate(own_turns):
        pictures, sound = grid(seen, turn % clips)
        waiting = (pictures[:6] + pictures[4:0:-1]) * 8
        frames += (pictures + pictures[-1:] if own else waiting)[:75]
        audio.append(turn_sound(sound if own else grid(asking, turn % clips)[1]))
    return np.array(frames), np.concatenate(audio)


def kept_by_turn(clip, audio):
    """For each turn, the seconds of speech in the clip's features, and the seconds spoken."""
    turns, times = len(audio) // TURN, np.empty(0)
    if clip.facts["has_speech"]:
        features = voice_features(clip, MfccSettings())
        times = features["voice_time"][features["speech"]]
    ticks = np.arange(turns * 300) / 100
    spoken = ticks[speech_mask(speech_segments(audio), ticks)]
    return [np.bincount((at // 3).astype(int), minlength=turns) / 100 for at in (times, spoken)]
