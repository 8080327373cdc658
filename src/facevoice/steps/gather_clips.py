"""Join the shards into the public tables of recordings, and drop duplicates."""

import json
from pathlib import Path

from facevoice.cleaning.clip_table import clip_table, sheet_table
from facevoice.cleaning.losses import large_losses
from facevoice.corpus.listing import list_corpus
from facevoice.corpus.shards import Shards
from facevoice.errors import InputError
from facevoice.io.parquet import write_table


def run(
    *,
    recordings: Path,
    shards: list[Path],
    clips: Path,
    sheet: Path,
    result: Path,
    one_file_per_person: bool,
    clean: bool,
) -> None:
    corpus, cleaned = list_corpus(recordings, one_file_per_person), Shards(shards)
    if {entry.clip for entry in corpus.entries} != set(cleaned.facts):
        raise InputError(f"{recordings}: the recordings changed during the run. Start it again.")
    table = clip_table(corpus, cleaned, drop_duplicates=clean)
    write_table(table, clips)
    write_table(sheet_table(corpus), sheet)
    kept = table.filter(table["kept"])
    people = len(kept["person"].drop_null().unique())
    counts = {"total": len(table), "kept": len(kept), "people": people, "ignored": corpus.ignored}
    result.write_text(json.dumps(counts))
    print(f"Kept {len(kept)} of {len(table)} recordings, of {people} people. See {clips}.")
    for warning in large_losses(table.to_pandas()):
        print(f"Warning: {warning}")
