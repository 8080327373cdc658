"""The whole AU branch through Snakemake, on generated tables of the size of py-feat's tutorial."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import measure
from facevoice.demo.au_tables import write_au_tables

ROWS = 226_206

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        write_au_tables(Path(folder, "tables"), seed=0, rows=ROWS)
        for experiment in ([], ["experiment=paper"]):
            config = ["--config", "au_tables=tables", *experiment]
            cost = measure(folder, "run", "au", "--cores", "1", *config)
            print(f"{ROWS:,} rows", *experiment, f"{cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")
