"""Fill the track store from the cleaned videos of known people."""

from pathlib import Path

import pandas as pd

from facevoice.asd.data.recording_packing import pack_person
from facevoice.asd.data.store import write_part
from facevoice.corpus.shards import Shards


def run(
    *, shards: list[Path], clips: Path, sheet: Path, speech_encoder: Path, out: Path, seconds: float
) -> None:
    table = pd.read_parquet(clips).merge(pd.read_parquet(sheet, columns=["clip", "split"]))
    videos, cleaned = table[table["has_face"] & (table["kind"] == "video")], Shards(shards)
    with write_part(out, speech_encoder) as part:
        for _, own in videos.groupby("person"):
            pack_person(part, cleaned, own, seconds)
