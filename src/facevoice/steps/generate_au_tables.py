"""Generate the demo's action unit tables."""

from pathlib import Path

from facevoice.demo.au_tables import write_au_tables


def run(*, out: Path, rows: int, seed: int) -> None:
    write_au_tables(out, seed, rows)
