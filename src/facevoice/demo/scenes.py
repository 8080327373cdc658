"""Scenes for speaker detection, written in the AVA ActiveSpeaker format as TalkNet lays it out."""

import csv
from collections.abc import Iterator
from enum import Enum, auto
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from facevoice.demo.drawing import Portrait, random_background, sway
from facevoice.demo.people import make_stranger
from facevoice.demo.settings import DemoSettings
from facevoice.demo.speech import add_speech, lip_opening, plan_speech, room_noise
from facevoice.voice.settings import SAMPLE_RATE

_FPS = 25
_SIDE = 224
_PAUSE_SECONDS = 0.15
_LABELS = ["NOT_SPEAKING", "SPEAKING_AUDIBLE", "SPEAKING_NOT_AUDIBLE"]
_COLUMNS = [
    *["video_id", "frame_timestamp", "entity_box_x1", "entity_box_y1", "entity_box_x2"],
    *["entity_box_y2", "label", "entity_id", "label_id"],
]


class Act(Enum):
    SPEAKS = auto()
    MOUTHS = auto()
    """The lips speak, and nothing of it is heard."""
    IS_DUBBED = auto()
    """The lips speak, and other words are heard in the same voice."""
    LISTENS = auto()
    """The lips rest while someone speaks off screen."""
    CHEWS = auto()


# Each scene is two turns, and a turn gives each face an act. Lips that seem to speak are heard
# only about half of the time, so a model must listen as well as look.
SCRIPTS: dict[str, list[tuple[Act, ...]]] = {
    "two_faces": [(Act.SPEAKS, Act.MOUTHS), (Act.MOUTHS, Act.SPEAKS)],
    "off_screen": [(Act.SPEAKS,), (Act.LISTENS,)],
    "dubbing": [(Act.SPEAKS,), (Act.IS_DUBBED,)],
    "chewing": [(Act.SPEAKS, Act.CHEWS), (Act.MOUTHS, Act.CHEWS)],
}


class _Actor:
    """One face in a scene, with its lip opening and its label in every frame."""

    def __init__(self, times: np.ndarray, rng: np.random.Generator) -> None:
        self._times, self._rng = times, rng
        self._person = make_stranger(rng)
        zoom = rng.uniform(0.8, 1.05)
        self.portrait = Portrait(self._person.face, random_background(rng), _SIDE, zoom)
        self.opening = np.zeros(len(times))
        self.labels = np.zeros(len(times), dtype=int)

    def perform(self, act: Act, start: float, end: float, audio: np.ndarray) -> None:
        times, rng = self._times, self._rng
        syllables = plan_speech(start, end, rng)
        during = (times >= start) & (times <= syllables[-1].end)
        if act is Act.LISTENS:
            add_speech(audio, syllables, make_stranger(rng).voice, rng)
        elif act is Act.CHEWS:
            bites = np.sin(np.pi * rng.uniform(1.3, 2.2) * (times - start)) ** 2
            self.opening += during * rng.uniform(0.3, 0.6) * bites
        else:
            self.opening += lip_opening(syllables, times)
            label = "SPEAKING_AUDIBLE" if act is Act.SPEAKS else "SPEAKING_NOT_AUDIBLE"
            self.labels[during] = _LABELS.index(label)
            if act is not Act.MOUTHS:
                heard = syllables if act is Act.SPEAKS else plan_speech(start, end, rng)
                add_speech(audio, heard, self._person.voice, rng)


def _write_scene(
    folder: Path, split: str, video: str, kind: str, seconds: float, rng: np.random.Generator
) -> Iterator[list[object]]:
    """Write one scene's audio and face crops, and yield its rows."""
    times = np.arange(round(seconds * _FPS)) / _FPS
    turns = SCRIPTS[kind][:: rng.choice([1, -1])]
    actors = [_Actor(times, rng) for _ in turns[0]]
    audio = room_noise(seconds, rng)
    change = seconds * rng.uniform(0.42, 0.58)
    for acts, (start, end) in zip(turns, [(0, change), (change, seconds)], strict=True):
        for actor, act in zip(actors, acts, strict=True):
            actor.perform(act, start + _PAUSE_SECONDS, end, audio)
    samples = (audio.clip(-1, 1) * np.iinfo(np.int16).max).astype(np.int16)
    wavfile.write(folder / "orig_audios" / "trainval" / f"{video}.wav", SAMPLE_RATE, samples)

    frame_size = np.tile([len(actors) * _SIDE, _SIDE], 2)
    for place, actor in enumerate(actors):
        entity = f"{video}_face{place + 1}"
        crops = folder / "clips_videos" / split / video / entity
        crops.mkdir(parents=True)
        # The box stays where it is while the head drifts in it, as an annotated box does.
        box = (actor.portrait.box + np.tile([place * _SIDE, 0], 2)) / frame_size
        frames = zip(times, actor.opening, actor.labels, sway(times, rng), strict=True)
        for time, opening, label, drift in frames:
            # Pillow takes no NumPy integers.
            corners = tuple((actor.portrait.box + np.tile(drift, 2)).tolist())
            crop = actor.portrait.image(opening).crop(corners)
            crop.save(crops / f"{time:.2f}.jpg", quality=90)
            yield [video, f"{time:.2f}", *box.round(3), _LABELS[label], entity, label]


def write_scenes(folder: Path, settings: DemoSettings, seed: int) -> None:
    """Write the train and val splits. No person appears in two scenes."""
    (folder / "csv").mkdir(parents=True)
    (folder / "orig_audios" / "trainval").mkdir(parents=True)
    counts = {"train": settings.train_scenes, "val": settings.val_scenes}
    for stream, (split, count) in enumerate(counts.items(), start=1):
        with (folder / "csv" / f"{split}_orig.csv").open("w", newline="") as file:
            rows = csv.writer(file, lineterminator="\n")
            rows.writerow(_COLUMNS)
            for number, kind in zip(range(count), cycle(SCRIPTS)):
                rng = np.random.default_rng([seed, stream, number])
                video = f"{split}{number:03d}_{kind}"
                rows.writerows(
                    _write_scene(folder, split, video, kind, settings.scene_seconds, rng)
                )
