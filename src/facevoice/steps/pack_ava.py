"""Fill one part of the track store from a data set in AVA's format."""

from pathlib import Path

import pandas as pd

from facevoice.asd.data.ava_packing import pack_video
from facevoice.asd.data.store import write_part
from facevoice.face.mesh import FaceMesh
from facevoice.progress import with_progress


def run(
    *, ava: Path, rows: Path, models: Path, speech_encoder: Path, out: Path, shard: int
) -> None:
    videos = pd.read_parquet(rows, filters=[("shard", "==", shard)]).groupby("video_id")
    mesh = FaceMesh(models)
    with write_part(out, speech_encoder) as part:
        for video in with_progress(list(videos.groups), f"packing shard {shard}", "videos"):
            pack_video(part, ava, videos.get_group(video), mesh)
