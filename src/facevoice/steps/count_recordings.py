"""Count what cleaning kept. It is a job of its own so that a stray file reruns no analysis."""

import json
from pathlib import Path

from facevoice.cleaning.losses import large_losses
from facevoice.io.parquet import read_frame


def run(*, clips: Path, result: Path, left_out: dict[str, int]) -> None:
    """`left_out` counts the files that were not taken for recordings."""
    rows = read_frame(clips)
    kept = rows[rows["kept"]]
    people = kept["person"].nunique()
    result.write_text(
        json.dumps({"total": len(rows), "kept": len(kept), "people": people, **left_out})
    )
    print(f"Kept {len(kept)} of {len(rows)} recordings, of {people} people.")
    for warning in large_losses(rows):
        print(f"Warning: {warning}")
