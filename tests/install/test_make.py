"""What the Makefile installs, and on which Python."""

import shutil
import subprocess

import pytest

from tests.pipeline.running import ROOT


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Plans a target in a new checkout, where `python3` is of a given version."""
    for variable in ("MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(variable, raising=False)
    shutil.copytree(ROOT / "envs", tmp_path / "envs")
    for name in ("Makefile", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)

    def plan(target, version="3.14"):
        (python := tmp_path / "python3").write_text(f"#!/bin/sh\necho {version}\n")
        python.chmod(0o755)
        words = ["make", "--dry-run", target, "PYTHON=./python3"]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    return plan


def test_only_the_tests_install_the_tools_for_development(make):
    for_a_run = make("run").stdout
    assert "pip install" in for_a_run and "[dev]" not in for_a_run
    assert "[dev]" in make("test").stdout


@pytest.mark.parametrize("version", ["3.1", "3.13", "3.14t", "3.15"])
def test_another_python_is_refused_in_one_line(make, version):
    done = make("run", version)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and f"Python 3.14, and ./python3 is {version}." in line
