"""Synthetic feature tables, for running the sweep and the agreement test without recordings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from facevoice.demo.au_tables import planted_neutral
from facevoice.face.ratios import ratio_features
from facevoice.io.parquet import LANDMARK_COLUMNS, MFCC_COLUMNS, DatasetWriter, write_table

_KEYS = [("clip", pa.string()), ("person", pa.string())]
_SCHEMAS = {
    "ratios": [*_KEYS, ("source", pa.string()), ("ratios", pa.list_(pa.float32()))],
    "landmarks": [*_KEYS, *((name, pa.float32()) for name in LANDMARK_COLUMNS)],
    "mfcc": [*_KEYS, ("speech", pa.bool_()), *((name, pa.float32()) for name in MFCC_COLUMNS)],
}


def plan_clips(people: int, groups: int = 3, clips: int = 2) -> pd.DataFrame:
    """A row a clip, to be edited before `write_corpus`. Faces and voices share their groups."""
    number = np.repeat(np.arange(people), clips)
    return pd.DataFrame(
        {
            "clip": [f"clip{n:06}" for n in range(len(number))],
            "person": [f"who{n:05}" for n in number],
            **dict.fromkeys(["face_group", "voice_group"], number % groups),
            **dict.fromkeys(["kept", "has_face", "has_speech"], True),
            **{"video_codec": "h264", "audio_codec": "aac", "width": 640, "height": 480},
            **{"sample_rate": 48_000, "speech_seconds": 3.0, "source": "mediapipe"},
        }
    )


def write_corpus(folder: Path, clips: pd.DataFrame, frames: int = 20) -> None:
    """Write `ratios`, `landmarks`, `mfcc`, and `clips.parquet`, which serves as the sheet too."""
    rng = np.random.default_rng(0)
    groups = 1 + clips[["face_group", "voice_group"]].to_numpy().max()
    faces = rng.normal(planted_neutral(), 1.5, (groups, len(LANDMARK_COLUMNS)))
    voices = rng.normal(0, 2, (groups, len(MFCC_COLUMNS)))
    writers = {name: DatasetWriter(folder / name, pa.schema(s)) for name, s in _SCHEMAS.items()}
    with writers["ratios"] as ratios, writers["landmarks"] as landmarks, writers["mfcc"] as mfcc:
        for clip in clips.astype(object).where(clips.notna(), None).to_dict("records"):
            keys = [pa.array([clip[key]] * frames, kind) for key, kind in _KEYS]
            if clip["has_face"]:
                face = rng.normal(faces[clip["face_group"]], 0.3).astype(np.float32)
                row = ratio_features(face.reshape(1, 2, -1).mT).astype(np.float32)
                ratios.add([*(key[:1] for key in keys), [clip["source"]], list(row)])
                landmarks.add([*keys, *np.repeat(face[:, None], frames, axis=1)])
            if clip["has_speech"]:
                voice = rng.normal(voices[clip["voice_group"]], 0.5)
                rows = rng.normal(voice, 1, (frames, len(voice))).astype(np.float32)
                mfcc.add([*keys, np.ones(frames, bool), *rows.T])
    sheet = clips.astype(dict.fromkeys(["face_group", "voice_group"], str))
    write_table(pa.Table.from_pandas(sheet, preserve_index=False), folder / "clips.parquet")
