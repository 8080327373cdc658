"""Fill one part of the track store from a data set in AVA's format."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from safetensors.numpy import load_file

from facevoice.asd.data.ava_packing import pack_video
from facevoice.asd.data.shared_parts import Shelf, link_part
from facevoice.asd.data.store import PartWriter
from facevoice.face.mesh import FaceMesh
from facevoice.io.resources import check_memory_limit
from facevoice.progress import with_progress


def run(
    *,
    ava: Path,
    rows: Path,
    models: Path,
    speech_encoder: Path,
    index: Path,
    shard: int,
    shelf: Shelf,
    version: str,
    check_inputs: Callable[[], None],
) -> None:
    """`version` stands for the code, the data set and the number of shards."""

    def fill(part: PartWriter) -> None:
        videos = pd.read_parquet(rows, filters=[("shard", "==", shard)]).groupby("video_id")
        mesh = FaceMesh(models)
        for video in with_progress(list(videos.groups), f"packing shard {shard}", "videos"):
            pack_video(part, ava, videos.get_group(video), mesh)
        check_memory_limit()
        check_inputs()  # Before the part counts as whole.

    link_part(index.parent, shelf, version, load_file(speech_encoder), fill)
