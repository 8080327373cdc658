"""The whole AU branch through Snakemake, on generated tables of the size of py-feat's tutorial.

Further arguments go to `--config`, as in `experiment=paper`.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from facevoice.demo.au_tables import write_au_tables

ROWS = 226_206
SNAKEFILE = Path(__file__).resolve().parents[1] / "Snakefile"


def main(config: list[str]) -> None:
    with TemporaryDirectory() as folder:
        tables = Path(folder) / "tables"
        write_au_tables(tables, seed=0, rows=ROWS)
        command = [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "-d", folder, "au"]
        command += ["--quiet", "all", "--cores", "1", "--config", f"au_tables={tables}", "name=au"]
        start = time.perf_counter()
        subprocess.run([*command, *config], check=True)
        seconds = time.perf_counter() - start
        result = json.loads(Path(folder, "results/au/au/result.json").read_text())
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"{ROWS:,} rows: {seconds:.1f} s, {peak:.2f} GB at most, test R² {result['r2_test']:.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
