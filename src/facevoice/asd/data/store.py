"""The track store: everything that training reads, decoded and computed once.

A store is one or more parts. A part is a folder with a flat binary file for each column, and
`tracks.parquet`, which says where each track's rows lie. A read is one seek, and nothing is mapped
or cached, so memory does not depend on the store's size.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, fields
from math import prod
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from facevoice.asd.data.faces import CROP_SIZE, LIP_POINTS, MOUTH_SHAPE, FaceTrack, step_times
from facevoice.asd.data.noise import add_noise
from facevoice.asd.data.sounds import (
    MEL_WIDTH,
    MFCC_WIDTH,
    ROWS_PER_SECOND,
    WHISPER_WIDTH,
    SoundFeatures,
)
from facevoice.io.atomic import whole_or_nothing
from facevoice.io.sound_models import Weights
from facevoice.io.versions import VERSION_KEY, check_version
from facevoice.voice.ranges import speech_mask
from facevoice.voice.speech import speech_segments

FORMAT_VERSION = 2
_COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    # One row per frame.
    "times": (np.float64, ()),
    "boxes": (np.float64, (4,)),
    "widths": (np.float32, ()),
    "labels": (np.bool_, ()),
    "doubted": (np.bool_, ()),
    "lips": (np.float32, (2 * len(LIP_POINTS),)),
    "mouths": (np.uint8, MOUTH_SHAPE),
    "crops": (np.uint8, (CROP_SIZE, CROP_SIZE)),
    # One row per step of 40 ms.
    "speech": (np.bool_, ()),  # The face speaks the sound.
    "talking": (np.bool_, ()),  # Its lips talk, heard or not.
    "heard": (np.bool_, ()),  # Anyone speaks.
    "mel": (np.float32, (MEL_WIDTH,)),
    "whisper": (np.float16, (WHISPER_WIDTH,)),
    "noisy_whisper": (np.float16, (WHISPER_WIDTH,)),  # Too slow to compute for each batch.
    # A row every 10 ms, from 1.5 s before the track until 1.5 s after it.
    "mfcc": (np.float32, (MFCC_WIDTH,)),
}


@dataclass(frozen=True)
class Origin:
    """Where a track comes from."""

    entity: str
    video: str
    person: str | None
    split: str | None
    audio_source: str
    """The file that its sound was taken from, relative to the input."""
    model_labelled: bool


class PartWriter:
    def __init__(self, files: Mapping[str, BinaryIO], features: SoundFeatures) -> None:
        self._files, self._features = files, features
        self._rows = dict.fromkeys(files, 0)
        self.tracks: list[dict[str, object]] = []

    def add(
        self,
        origin: Origin,
        face: FaceTrack,
        *,
        boxes: np.ndarray,
        widths: np.ndarray,
        labels: np.ndarray,
        audio: np.ndarray,
        audio_start: float,
        talking: np.ndarray | None = None,
        doubted: np.ndarray | None = None,
    ) -> None:
        """Boxes are fractions of the frame, widths are pixels, and audio is 16 kHz mono.

        Like `labels`, the last two mark frames: where the lips talk, even unheard, and where the
        label rests on no evidence from the lips.
        """
        steps = step_times(face.times)
        speech = np.interp(steps, face.times, labels) > 0.5
        noisy = add_noise(audio, np.random.default_rng(crc32(origin.entity.encode())))
        columns = {
            **vars(face),
            "boxes": boxes,
            "widths": widths,
            "labels": labels,
            "doubted": np.zeros_like(labels) if doubted is None else doubted,
            "speech": speech,
            "talking": speech if talking is None else np.interp(steps, face.times, talking) > 0.5,
            "heard": speech | speech_mask(speech_segments(audio), steps - audio_start),
            "noisy_whisper": self._features("whisper", noisy, audio_start, steps),
            **{name: self._features(name, audio, audio_start, steps) for name in ROWS_PER_SECOND},
        }
        row = asdict(origin) | {"start": face.times[0], "end": face.times[-1]}
        row["positives"] = int(labels.sum())
        checksum = 0  # With it, the index changes whenever the part's content does.
        for name, (dtype, _) in _COLUMNS.items():
            values = np.ascontiguousarray(columns[name], dtype).data
            self._files[name].write(values)
            checksum = crc32(values, checksum)
            row |= {f"{name}_at": self._rows[name], f"{name}_rows": len(columns[name])}
            self._rows[name] += len(columns[name])
        self.tracks.append(row | {"checksum": checksum})


def _index_schema() -> pa.Schema:
    types = {field.name: pa.string() for field in fields(Origin)} | {"model_labelled": pa.bool_()}
    types |= {"start": pa.float64(), "end": pa.float64(), "positives": pa.int64()}
    types["checksum"] = pa.int64()
    types |= {f"{name}_{what}": pa.int64() for name in _COLUMNS for what in ("at", "rows")}
    return pa.schema(types, metadata={VERSION_KEY: str(FORMAT_VERSION)})


@contextmanager
def write_part(folder: Path, speech_encoder: Weights | None = None) -> Iterator[PartWriter]:
    """The index is written last, so a part that was cut short can't be opened."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        paths = {name: folder / f"{name}.bin" for name in _COLUMNS}
        files = {name: stack.enter_context(path.open("wb")) for name, path in paths.items()}
        writer = PartWriter(files, SoundFeatures(speech_encoder))
        yield writer
    with whole_or_nothing(folder / "tracks.parquet") as index:
        pq.write_table(pa.Table.from_pylist(writer.tracks, _index_schema()), index)


class TrackStore:
    """Tracks are numbered in the order of their ids, however they were dealt into parts."""

    def __init__(self, parts: Sequence[Path]) -> None:
        tables = []
        for number, part in enumerate(parts):
            table = pq.read_table(part / "tracks.parquet")
            version = (table.schema.metadata or {}).get(VERSION_KEY.encode())
            check_version(part, version, FORMAT_VERSION)
            tables.append(table.append_column("part", pa.array(np.full(len(table), number))))
        index = pa.concat_tables(tables).sort_by([("video", "ascending"), ("entity", "ascending")])
        self.tracks = index.to_pandas()
        self._parts = list(parts)
        self._part = index["part"].to_numpy()
        self._at = {name: index[f"{name}_at"].to_numpy() for name in _COLUMNS}
        self.rows = {name: index[f"{name}_rows"].to_numpy() for name in _COLUMNS}

    def read(self, track: int, column: str, rows: slice = slice(None)) -> np.ndarray:
        dtype, shape = _COLUMNS[column]
        start, stop, _ = rows.indices(self.rows[column][track])
        values: np.ndarray = np.empty((max(stop - start, 0), *shape), dtype)
        path = self._parts[self._part[track]] / f"{column}.bin"
        with path.open("rb") as file:
            file.seek((self._at[column][track] + start) * prod(shape) * values.itemsize)
            if file.readinto(values.data) != values.nbytes:
                raise OSError(f"{path}: the track store is cut short. Delete it and run again.")
        return values

    def face(self, track: int, pixels: Collection[str], rows: slice = slice(None)) -> FaceTrack:
        """A track's face, with those of `mouths` and `crops` that `pixels` names."""
        names = ("times", "lips", *pixels)
        return FaceTrack(**{name: self.read(track, name, rows) for name in names})
