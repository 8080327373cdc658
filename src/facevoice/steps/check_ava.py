"""Read the annotations of a data set in AVA's format, and check that its files are all there."""

from pathlib import Path
from zlib import crc32

from facevoice.asd.data.ava_layout import check_data_set


def run(*, ava: Path, out: Path, shards: int) -> None:
    rows = check_data_set(ava)
    shard = {video: crc32(video.encode()) % shards for video in rows["video_id"].unique()}
    rows.assign(shard=rows["video_id"].map(shard)).to_parquet(out, index=False)
