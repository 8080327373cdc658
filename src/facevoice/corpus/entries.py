"""What a corpus is made of."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Kind = Literal["stream", "photo", "landmarks"]
Region = tuple[float, float, float, float]

_SUFFIXES: dict[Kind, str] = {
    "stream": "mp4 m4v mov mkv webm avi mpg mpeg mts m2ts ts wmv flv ogv 3gp "
    "wav flac mp3 m4a ogg oga opus aac aif aiff wma sph au caf amr",
    "photo": "jpg jpeg png bmp tif tiff webp",
    "landmarks": "pts xml csv tsv",
}
KINDS = {f".{suffix}": kind for kind, names in _SUFFIXES.items() for suffix in names.split()}


@dataclass(frozen=True)
class Selection:
    """The part of a file that belongs to one person."""

    start: float | None = None
    end: float | None = None
    channel: int | None = None
    """Counted from 0."""
    region: Region | None = None
    """(x1, y1, x2, y2) as fractions of the upright frame."""

    def __str__(self) -> str:
        parts = {
            "start": self.start,
            "end": self.end,
            "channel": None if self.channel is None else self.channel + 1,
            "region": self.region and " ".join(f"{edge:g}" for edge in self.region),
        }
        return ",".join(f"{name}={value}" for name, value in parts.items() if value is not None)


@dataclass(frozen=True)
class Entry:
    """One recording: a file, or the part of it that a sheet's row names."""

    file: str
    path: Path
    person: str | None
    selection: Selection = Selection()
    columns: dict[str, str | None] = field(default_factory=dict)
    line: int | None = None
    """Its line in the sheet."""

    @property
    def clip(self) -> str:
        part = str(self.selection)
        return f"{self.file}#{part}" if part else self.file

    @property
    def kind(self) -> Kind:
        return KINDS.get(self.path.suffix.lower(), "stream")

    def shard(self, shards: int) -> int:
        return zlib.crc32(self.file.encode()) % shards


@dataclass(frozen=True)
class Corpus:
    entries: list[Entry]
    """Sorted by clip."""
    ignored: int = 0
    """Files of other kinds."""
