"""Who may write to a results folder: one set of inputs, and one run at a time."""

import atexit
import os
import socket
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from facevoice.errors import InputError

FROZEN_PLAN = "FACEVOICE_PLAN"
"""The variable that names a run's plan. The next run deletes that file."""
_OWNER = "FACEVOICE_OWNER"
_MOSTLY = 0.5


class Inputs(BaseModel):
    """What a results folder was made from. It names no recording and no person."""

    paths: dict[str, list[str]]
    """Each input, as typed and resolved."""
    files: list[str] = []
    """The digest of each recording's file."""
    recordings: list[str] = []
    """A digest of each recording with its name and person."""
    withdrawals: int = 0
    """How many runs have found one of those gone."""

    @classmethod
    def read(cls, results: Path) -> Inputs | None:
        if (record := results / "inputs.json").exists():
            return cls.model_validate_json(record.read_bytes())
        if (paths := results / "work" / "inputs.json").exists():  # As release 0.1.0 stored it.
            return cls.model_validate_json(b'{"paths": %s}' % paths.read_bytes())
        return None

    def _is_same(self, key: str, other: Inputs) -> bool:
        # Either spelling may match, so that a project can be moved, or run from another folder.
        if set(self.paths[key]) & set(other.paths[key]):
            return True
        # A corrected sheet, wherever it was saved, lists much the same files.
        shared = len(set(self.files) & set(other.files))
        return key == "recordings" and shared > _MOSTLY * max(len(self.files), len(other.files))

    def check_follows(self, before: Inputs, results: Path) -> None:
        """Refuse a folder that holds another input's results."""
        common = before.paths.keys() & self.paths.keys()
        if not common or not all(self._is_same(key, before) for key in common):
            held = ", ".join(f"{key}={paths[0]}" for key, paths in before.paths.items())
            raise InputError(
                f"{results} holds the results of another input ({held}). Choose another name "
                "with name=NAME, or delete that folder."
            )

    def after(self, before: Inputs) -> Inputs:
        """The record to keep: an input that this run leaves out may come back."""
        latest = self if "recordings" in self.paths else before
        withdrawals = before.withdrawals + (not set(before.recordings) <= set(latest.recordings))
        changes = {"paths": before.paths | self.paths, "withdrawals": withdrawals}
        return latest.model_copy(update=changes)


def spellings(inputs: dict[str, Path]) -> dict[str, list[str]]:
    paths = {key: [os.path.normpath(path), str(path.resolve())] for key, path in inputs.items()}
    return paths or {"generated data": ["demo"]}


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
