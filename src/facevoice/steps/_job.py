"""Running one job: a step, with what its rule hands it."""

import gc
import inspect
import json
import os
import shutil
import sys
import threading
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import validate_call

from facevoice.errors import InputError, MachineFault
from facevoice.io.atomic import write_whole
from facevoice.pipeline.code_digest import code_digest
from facevoice.pipeline.file_digests import FileDigests, digest_of
from facevoice.pipeline.ownership import is_superseded, owner_is_gone, stop_own_snakemakes
from facevoice.pipeline.receipts import (
    DONE,
    Receipt,
    digests_in,
    paths_in,
    read_receipt,
    receipt_path,
    seal,
    stands_for,
)
from facevoice.pipeline.recording_keys import changed_during_the_run

_FOR_THE_DAG = {"history", "generated", "after"}
"""Names of the inputs and outputs that only order the jobs. A step must take all others."""


def _stop_with_owner() -> None:
    # A job that outlived a killed run would write over the work of the next one.
    while not (owner_is_gone() or is_superseded()):
        time.sleep(0.2)
    if is_superseded():
        stop_own_snakemakes()
    os._exit(1)


def _scratch(name: str, receipt: Receipt, job: dict[str, Any]) -> Path:
    """A folder that outlives a killed job, for as long as nothing that the job reads changes."""
    home = Path(job["work"]) / "scratch" / f"{name}-{digest_of([job['outputs']])[:8]}"
    scratch = home / digest_of([receipt.model_dump_json()])
    for stale in set(home.glob("*")) - {scratch}:
        shutil.rmtree(stale)
    scratch.mkdir(parents=True, exist_ok=True)
    return scratch


def _digests(job: dict[str, Any]) -> FileDigests:
    return FileDigests(Path(job["work"]) / "digests.json")


def _check_inputs(job: dict[str, Any]) -> None:
    """Snakemake would record the result under the planned digests, whatever was read."""
    for path, planned in job.get("watched", {}).items():
        digests = _digests(job)
        if digests.of(Path(path)).value != planned or digests.saw_changes:
            raise changed_during_the_run(path)


def import_step(name: str) -> ModuleType:
    # Collecting garbage among the libraries' objects would take a fifth of a short job.
    gc.disable()
    try:
        return import_module(f"facevoice.steps.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _as_argument(declared: str | list[str]) -> Path | list[Path]:
    if isinstance(declared, list):
        return [stands_for(Path(path)) for path in declared]
    return stands_for(Path(declared))


def _run_step(name: str, receipt: Receipt, job: dict[str, Any]) -> list[str]:
    """Gives the ids of the recordings that it read, if it tells."""
    run = import_step(name).run
    wanted = inspect.signature(run).parameters
    files = {key: _as_argument(own) for key, own in (job["inputs"] | job["outputs"]).items()}
    offered: dict[str, Any] = {
        key: path for key, path in files.items() if key in wanted or key not in _FOR_THE_DAG
    }
    offered |= job["values"] | job.get("sources", {})
    services = {
        "scratch": lambda: _scratch(name, receipt, job),
        "files": lambda: _digests(job),
        "check_inputs": lambda: partial(_check_inputs, job),
        "is_forced": lambda: job["is_forced"],
    }
    offered |= {key: make() for key, make in services.items() if key in wanted}
    print(f"{name} starts", file=sys.stderr, flush=True)
    start = time.perf_counter()
    recordings = validate_call(config={"arbitrary_types_allowed": True})(run)(**offered)
    print(f"{name} took {time.perf_counter() - start:.3f} s", file=sys.stderr)
    if "scratch" in wanted:
        shutil.rmtree(offered["scratch"].parent)
    if "check_inputs" not in wanted:
        _check_inputs(job)
    gc.freeze()
    return recordings or []


def _is_done(before: Receipt, now: Receipt, work: Path, outputs: list[Path]) -> bool:
    """Snakemake reruns whatever follows a job that ran, even if that wrote the same again."""
    is_alike = (before.recipe, before.inputs) == (now.recipe, now.inputs)
    is_there = all(stands_for(output).exists() for output in outputs)
    return is_alike and is_there and seal(work, outputs) == before.outputs


def run_job(name: str, code: str, job: dict[str, Any]) -> None:
    if code_digest(name) != code:
        raise InputError("facevoice's code changed after this run was planned. Start it again.")
    work, outputs = Path(job["work"]), paths_in(job["outputs"])
    receipt = Receipt(recipe=job["recipe"], inputs=digests_in(work, paths_in(job["inputs"])))
    path = receipt_path(work, (output.relative_to(work).as_posix() for output in outputs))
    may_be_done = path.exists() and not job["is_forced"]
    if may_be_done and _is_done(read_receipt(path), receipt, work, outputs):
        print(f"{name} is skipped: its inputs hold what they held before", file=sys.stderr)
        return
    path.unlink(missing_ok=True)
    for output in outputs:
        if output.name == DONE and output.parent.exists():
            shutil.rmtree(output.parent)
    receipt.recordings = _run_step(name, receipt, job)
    receipt.outputs = seal(work, outputs)
    write_whole(path, receipt.model_dump_json())


def main(name: str, code: str, *parts: str) -> None:
    threading.Thread(target=_stop_with_owner, daemon=True).start()
    job = {key: value for part in parts for key, value in json.loads(part).items()}
    try:
        run_job(name, code, job)
    except (InputError, MachineFault, OSError) as error:
        sys.exit(f"facevoice: {error}")
    except MemoryError:
        sys.exit(f"facevoice: {name} ran out of memory. Raise its limit, or use fewer cores.")
    except KeyboardInterrupt:
        sys.exit(130)
