"""Forks a run's local jobs from one process, which keeps what each of them had to import.

It prints its address, a socket in a private folder, and ends when its input is closed.
"""

import multiprocessing
import os
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection, Listener
from multiprocessing.reduction import recv_handle

from facevoice.pipeline.job_server import OUTPUTS


def _stop_with(client: Connection) -> None:
    """Snakemake stops a job by stopping the process that it started."""
    client.poll(None)
    os._exit(1)


def _run(client: Connection, words: list[str], environment: dict[str, str]) -> None:
    from facevoice.steps import _job

    os.environ.update(environment)
    tempfile.tempdir = None  # The job may have been given another.
    for descriptor in OUTPUTS:
        os.dup2(recv_handle(client), descriptor)
    threading.Thread(target=_stop_with, args=[client], daemon=True).start()
    status: object = 0
    try:
        _job.main(*words)
    except SystemExit as stop:
        status = stop.code
    except Exception:
        status = traceback.format_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    client.send(status)


def _serve(listener: Listener) -> None:
    from facevoice.pipeline.code_digest import modules_of
    from facevoice.steps._job import import_step

    while True:
        with suppress(EOFError, OSError), listener.accept() as client:
            words, environment = client.recv()
            with suppress(Exception):  # The job will meet the same fault, and put it in its log.
                modules_of(words[0])  # Or each job would trace all imports again.
                import_step(words[0])
            job = (client, words, environment)
            multiprocessing.get_context("fork").Process(target=_run, args=job).start()


if __name__ == "__main__":
    with Listener() as listening:
        print(listening.address, flush=True)
        threading.Thread(target=_serve, args=[listening], daemon=True).start()
        os.read(sys.stdin.fileno(), 1)
