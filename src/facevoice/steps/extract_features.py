"""Compute the features of one shard."""

from pathlib import Path

import h5py

from facevoice.corpus.features import ARRAYS, face_features, voice_features
from facevoice.corpus.shards import Shards
from facevoice.voice.settings import MfccSettings


def run(*, shard: Path, out: Path, settings: MfccSettings) -> None:
    with h5py.File(out, "w", locking=False) as file:
        clips = Shards([shard])
        for clip in (clips.read(name, ARRAYS) for name in sorted(clips.facts)):
            group = file.create_group(clip.name.encode().hex())
            if clip.facts["has_face"]:
                group.update(face_features(clip))
            if clip.facts["has_speech"]:
                group.update(voice_features(clip, settings))
