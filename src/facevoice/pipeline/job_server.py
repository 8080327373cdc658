"""Starting the process that local jobs are forked from, and handing a job to it.

Imports take most jobs longer than their work, so `steps/_server.py` does them once.
"""

import atexit
import os
import subprocess
import sys
from multiprocessing.connection import Client
from multiprocessing.reduction import send_handle

ADDRESS = "FACEVOICE_JOB_SERVER"
OUTPUTS = (1, 2)
"""The descriptors that a job takes along: the terminal, and its log."""


def thread_limits(threads: str) -> dict[str, str]:
    return {f"{library}_NUM_THREADS": threads for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def start_job_server() -> None:
    """It ends with this process. If it fails to start, each job runs on its own."""
    server = subprocess.Popen(
        [sys.executable, "-m", "facevoice.steps._server"],
        env=os.environ | thread_limits("1"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    atexit.register(server.communicate)
    assert server.stdout
    os.environ[ADDRESS] = server.stdout.readline().strip()


def hand_over(words: list[str]) -> int | str:
    """Have the server run a job as if in this process, and give what to exit with."""
    try:
        with Client(os.environ[ADDRESS]) as server:
            server.send((words, dict(os.environ)))
            for descriptor in OUTPUTS:
                send_handle(server, descriptor, 0)
            return server.recv()
    except EOFError, OSError:
        return (
            "facevoice: the job was killed, perhaps for lack of memory. Run again with fewer cores."
        )
    except KeyboardInterrupt:
        return 130
