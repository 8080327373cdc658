"""One run at a time may write to a results folder."""

import atexit
import os
import socket
from contextlib import suppress
from pathlib import Path

from facevoice.errors import InputError

FROZEN_PLAN = "FACEVOICE_PLAN"
"""The variable that names a run's plan. The next run deletes that file."""
_OWNER = "FACEVOICE_OWNER"


def take_ownership(lock: Path) -> None:
    """Hold a lock until this process ends. Unlike Snakemake's own, a kill leaves none behind."""
    from filelock import FileLock, Timeout

    lock.parent.mkdir(parents=True, exist_ok=True)
    held = FileLock(lock, thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is writing to {lock.parents[1]}. Wait for it, or choose another name."
        ) from None
    atexit.register(held.release)  # This also keeps it from being collected, and so released.
    os.environ[_OWNER] = f"{socket.gethostname()} {os.getpid()}"


def is_superseded() -> bool:
    """Whether a later run has taken over this job's results folder."""
    return FROZEN_PLAN in os.environ and not Path(os.environ[FROZEN_PLAN]).exists()


def stop_own_snakemakes() -> None:
    """On a cluster, a job runs under Snakemakes of its own, which would delete its outputs."""
    import psutil

    for parent in psutil.Process().parents():
        with suppress(psutil.Error):
            # The submitting Snakemake only set this after it started, so it doesn't show there.
            is_of_this_job = parent.environ().get(FROZEN_PLAN) == os.environ[FROZEN_PLAN]
            if is_of_this_job and "snakemake" in parent.cmdline():
                parent.kill()


def owner_is_gone() -> bool:
    """Whether the run that started this job on this machine has ended."""
    host, _, pid = os.environ.get(_OWNER, "").partition(" ")
    if host != socket.gethostname() or "SLURM_JOB_ID" in os.environ:
        return False
    import psutil

    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
