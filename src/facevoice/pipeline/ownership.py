"""Who may write to a results folder: one set of inputs, and one run at a time."""

import fcntl
import json
import os
import socket
from pathlib import Path

from facevoice.errors import InputError

_OWNER = "FACEVOICE_OWNER"


def check_inputs(marker: Path, inputs: dict[str, Path]) -> str:
    """Refuse a folder that holds another input's results. Gives the marker's new text."""
    # Either spelling may match, so that a project can be moved, or run from another folder.
    now = {key: [os.path.normpath(path), str(path.resolve())] for key, path in inputs.items()}
    now = now or {"generated data": ["demo"]}
    before = json.loads(marker.read_bytes()) if marker.exists() else now
    common = before.keys() & now.keys()
    if not common or not all(set(before[key]) & set(now[key]) for key in common):
        held = ", ".join(f"{key}={paths[0]}" for key, paths in before.items())
        raise InputError(
            f"{marker.parents[1]} holds the results of another input ({held}). Choose another "
            "name with name=NAME, or delete that folder."
        )
    return json.dumps(before | now)


def take_ownership(lock: Path) -> None:
    """Hold a lock until this process ends. Unlike Snakemake's own, a kill leaves none behind."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.lockf(os.open(lock, os.O_RDWR | os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise InputError(
            f"Another run is writing to {lock.parents[1]}. Wait for it, or choose another name."
        ) from None
    os.environ[_OWNER] = f"{socket.gethostname()} {os.getpid()}"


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
