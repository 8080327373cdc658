"""Runs one job: `python -m facevoice.steps NAME CODE_DIGEST THREADS JSON...`."""

import gc
import inspect
import json
import os
import shutil
import sys
import threading
import time
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from facevoice.errors import InputError
from facevoice.pipeline.code_digest import code_digest
from facevoice.pipeline.ownership import owner_is_gone

_FOR_THE_DAG = {"history", "generated", "after", "result", "index"}
"""Names of the inputs and outputs that only order the jobs. A step must take all others."""
_THREAD_VARIABLES = ["OMP", "OPENBLAS", "MKL", "NUMBA"]


def _stop_with_owner() -> None:
    # A job that outlived a killed run would write over the work of the next one.
    while not owner_is_gone():
        time.sleep(0.2)
    os._exit(1)


def _scratch(name: str, code: str, job: dict[str, Any]) -> Path:
    """A folder that outlives a killed job, for as long as nothing that the job reads changes."""
    inputs = [
        p
        for value in job["inputs"].values()
        for p in (value if isinstance(value, list) else [value])
    ]
    stamps = [(path, Path(path).stat().st_mtime_ns) for path in inputs]
    digest = sha256(json.dumps([code, job, stamps], sort_keys=True).encode()).hexdigest()[:16]
    outputs = sha256(json.dumps(job["outputs"]).encode()).hexdigest()[:8]
    home = Path(job["work"]) / "scratch" / f"{name}-{outputs}"
    for stale in set(home.glob("*")) - {home / digest}:
        shutil.rmtree(stale)
    (home / digest).mkdir(parents=True, exist_ok=True)
    return home / digest


def run_job(name: str, code: str, job: dict[str, Any]) -> None:
    if code_digest(name) != code:
        raise InputError("facevoice's code changed after this run was planned. Start it again.")
    # Collecting garbage among the libraries' objects would take a fifth of a short job.
    gc.disable()
    run = import_module(f"facevoice.steps.{name}").run
    gc.freeze()
    gc.enable()
    wanted = inspect.signature(run).parameters
    files = {**job["inputs"], **job["outputs"]}
    offered = {key: path for key, path in files.items() if key in wanted or key not in _FOR_THE_DAG}
    offered |= job["values"]
    if "scratch" in wanted:
        offered["scratch"] = _scratch(name, code, job)
    print(f"{name} starts", file=sys.stderr, flush=True)
    start = time.perf_counter()
    validate_call(run)(**offered)
    print(f"{name} took {time.perf_counter() - start:.3f} s", file=sys.stderr)
    if "scratch" in wanted:
        shutil.rmtree(offered["scratch"].parent)
    gc.freeze()


def main(name: str, code: str, threads: str, *parts: str) -> None:
    os.environ.update({f"{library}_NUM_THREADS": threads for library in _THREAD_VARIABLES})
    threading.Thread(target=_stop_with_owner, daemon=True).start()
    try:
        run_job(
            name, code, {key: value for part in parts for key, value in json.loads(part).items()}
        )
    except (InputError, OSError) as error:
        sys.exit(f"facevoice: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main(*sys.argv[1:])
