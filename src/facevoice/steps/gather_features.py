"""Write the public feature tables: the kept clips, in an order that no shard count changes."""

from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa

from facevoice.face.ratios import RATIOS
from facevoice.io.parquet import LANDMARK_COLUMNS, MFCC_COLUMNS, DatasetWriter, open_table

_KEYS = [(name, pa.string()) for name in ("clip", "file", "person")]
_FACE_KEYS = [*_KEYS, ("source", pa.string())]
_TIME = ("time", pa.float64())
_RATIOS = [*_FACE_KEYS, ("frames", pa.int32()), ("ratios", pa.list_(pa.float32(), RATIOS))]
_LANDMARKS = [*_FACE_KEYS, _TIME, *((name, pa.float32()) for name in LANDMARK_COLUMNS)]
_FRAME = [("window", pa.int32()), _TIME, ("speech", pa.bool_())]
_MFCC = [*_KEYS, *_FRAME, *((name, pa.float32()) for name in MFCC_COLUMNS)]


def _repeated(texts: list[str | None], rows: int) -> list[pa.Array]:
    return [pa.repeat(pa.scalar(text, pa.string()), rows) for text in texts]


def run(*, shards: list[Path], clips: Path, ratios: Path, landmarks: Path, mfcc: Path) -> None:
    homes: dict[str, Path] = {}
    for path in shards:
        with h5py.File(path, locking=False) as file:
            homes |= dict.fromkeys(file, path)
    columns = ["clip", "file", "person", "landmark_source", "frames_usable", "kept"]
    with (
        DatasetWriter(ratios, pa.schema(_RATIOS)) as ratio_rows,
        DatasetWriter(landmarks, pa.schema(_LANDMARKS)) as landmark_rows,
        DatasetWriter(mfcc, pa.schema(_MFCC)) as mfcc_rows,
    ):
        for row in open_table(clips).read(columns).to_pylist():
            *keys, frames, kept = row.values()
            if not kept:
                continue
            name = row["clip"].encode().hex()
            with h5py.File(homes[name], locking=False) as file:
                found = {key: values[()] for key, values in file[name].items()}
            if "ratios" in found:
                summary = pa.FixedSizeListArray.from_arrays(found["ratios"], RATIOS)
                ratio_rows.add([*_repeated(keys, 1), np.array([frames], np.int32), summary])
                times = found["face_time"]
                landmark_rows.add([*_repeated(keys, len(times)), times, *found["landmarks"]])
            if "mfcc" in found:
                frame = [found["window"], found["voice_time"], found["speech"]]
                mfcc_rows.add([*_repeated(keys[:3], len(frame[0])), *frame, *found["mfcc"]])
