"""A job that is forked from the server behaves as one that runs on its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from facevoice.pipeline.code_digest import code_digest
from facevoice.pipeline.job_server import ADDRESS
from tests.pipeline.running import au_tables_job

STEP = "generate_au_tables"


@pytest.fixture
def server():
    command = [sys.executable, "-m", "facevoice.steps._server"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as started:
        started.address = started.stdout.readline().strip()
        yield started
    assert not Path(started.address).exists()


def start_job(address, out, rows=200, code=None):
    words = [STEP, code or code_digest(STEP), "1", json.dumps(au_tables_job(out, rows))]
    command = [sys.executable, "-m", "facevoice.steps", *words]
    environment = os.environ | {ADDRESS: address}
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


def forked_for(job, server):
    assert job.stderr.readline() == f"{STEP} starts\n"
    (child,) = psutil.Process(server.pid).children()
    return child


def test_it_gives_the_same_bytes_and_writes_to_its_own_log(server, tmp_path):
    for name, address in {"forked": server.address, "alone": ""}.items():
        job = start_job(address, tmp_path / name)
        assert f"{STEP} took" in job.communicate()[1] and job.returncode == 0
    forked, alone = (sorted((tmp_path / name).rglob("*.csv")) for name in ("forked", "alone"))
    assert forked and [f.read_bytes() for f in forked] == [f.read_bytes() for f in alone]


@pytest.mark.parametrize(
    ("fault", "printed"),
    [({"code": "stale"}, "facevoice: facevoice's code changed"), ({"rows": "x"}, "Traceback")],
)
def test_a_fault_reaches_the_log_and_the_exit_status(server, tmp_path, fault, printed):
    job = start_job(server.address, tmp_path / "out", **fault)
    assert printed in job.communicate()[1] and job.returncode == 1


def test_a_killed_fork_fails_its_job(server, tmp_path):
    job = start_job(server.address, tmp_path / "out", rows=1_000_000)
    forked_for(job, server).kill()
    assert "was killed" in job.communicate()[1] and job.returncode == 1


def test_a_stopped_job_takes_its_fork_along(server, tmp_path):
    job = start_job(server.address, tmp_path / "out", rows=1_000_000)
    forked_for(job, server)
    job.kill()
    start = time.monotonic()
    assert "took" not in job.communicate()[1]  # The log stays open while the fork lives.
    assert time.monotonic() - start < 10
