"""Fill the track store from the cleaned videos of known people."""

from pathlib import Path

import pandas as pd
from safetensors.numpy import load_file

from facevoice.asd.data.recording_packing import pack_person
from facevoice.asd.data.shared_parts import Shelf, link_part
from facevoice.asd.data.store import PartWriter
from facevoice.corpus.store import ClipStore
from facevoice.pipeline.file_digests import digest_of


def run(
    *,
    shards: list[Path],
    clips: Path,
    sheet: Path,
    speech_encoder: Path,
    index: Path,
    seconds: float,
    shelf: Shelf,
    version: str,
) -> None:
    table = pd.read_parquet(clips).merge(pd.read_parquet(sheet, columns=["clip", "split"]))
    videos, store = table[table["has_face"] & (table["kind"] == "video")], ClipStore(shards)

    def fill(part: PartWriter) -> None:
        for _, own in videos.groupby("person"):
            pack_person(part, store, own, seconds)

    rows = [(row.clip, store.key(row.clip), row.person, row.split) for row in videos.itertuples()]
    key, recordings = digest_of([version, seconds, rows]), map(store.recording, videos["clip"])
    link_part(index.parent, shelf, key, load_file(speech_encoder), fill, recordings)
