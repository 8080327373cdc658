"""Decode and clean the recordings of one shard."""

from pathlib import Path

from facevoice.cleaning.cleaner import Cleaner
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.listing import list_corpus
from facevoice.corpus.shards import write_shard
from facevoice.progress import with_progress


def run(
    *,
    recordings: Path,
    models: Path,
    encoders: list[Path],
    out: Path,
    shard: int,
    shards: int,
    settings: MediaSettings,
) -> None:
    entries = [entry for entry in list_corpus(recordings).entries if entry.shard(shards) == shard]
    clean = Cleaner(models, settings, encoders)
    write_shard(out, map(clean, with_progress(entries, f"cleaning shard {shard}", "recordings")))
