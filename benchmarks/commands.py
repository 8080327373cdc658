"""Running the pipeline as a user does, and measuring the whole of it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest process."""


def measure(folder: Path | str, *words: str | Path) -> Cost:
    """The cost of `facevoice WORDS`."""
    command = [sys.executable, "-m", "facevoice", *words]
    # A child's peak starts at its parent's, so a small process stands between.
    launcher = (
        "import subprocess, sys, resource as r; code = subprocess.call(sys.argv[1:], stdout=2)"
    )
    launcher += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    with TemporaryFile("w+") as log:
        start, before = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run(
            [sys.executable, "-c", launcher, *command],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=log,
        )
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - before
        log.seek(0)
        if done.returncode:
            raise RuntimeError(log.read()[-3000:])
    return Cost(seconds, cpu, int(done.stdout) / 1024)
