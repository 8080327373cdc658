"""Join the shards into the public tables of recordings, and drop duplicates."""

from pathlib import Path

from facevoice.cleaning.clip_table import clip_table, sheet_table
from facevoice.corpus.listing import list_corpus
from facevoice.corpus.persons import PersonRule
from facevoice.corpus.store import ClipStore
from facevoice.io.parquet import write_table
from facevoice.pipeline.file_digests import FileDigests
from facevoice.pipeline.recording_keys import changed_during_the_run, listing_digest


def run(
    *,
    recordings: Path,
    shards: list[Path],
    clips: Path,
    sheet: Path,
    people: PersonRule,
    clean: bool,
    planned: str | None,
    files: FileDigests,
    present_only: bool,
) -> None:
    corpus = list_corpus(recordings, people, present_only=present_only)
    store = ClipStore(shards)
    if planned and listing_digest(corpus.entries, files) != planned:
        raise changed_during_the_run(recordings)
    write_table(clip_table(corpus, store, drop_duplicates=clean), clips)
    write_table(sheet_table(corpus), sheet)
