"""The demo on Slurm, in conda and on a full disk. They need root: `make test-cluster`."""

import os
import subprocess

import pytest

from tests.pipeline.running import ROOT, command, run

pytestmark = pytest.mark.skipif(
    not os.environ.get("TEST_CLUSTER"), reason="needs Slurm, conda and root: make test-cluster"
)
# The test cluster has no accounting, and short jobs.
QUICK = [
    *["--slurm-status-command", "squeue", "--slurm-no-account", "--retries", "0"],
    *["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"],
]
SUMMARY = "results/demo/summary.json"


@pytest.fixture(scope="module")
def local_summary(tmp_path_factory):
    run(folder := tmp_path_factory.mktemp("local"))
    return (folder / SUMMARY).read_text()


def test_slurm_gives_the_same_summary_though_the_config_is_edited(local_summary, tmp_path):
    (tmp_path / "mine.yaml").write_text("seed: 0")
    words = command("--configfile", "mine.yaml", "--profile", "slurm", *QUICK)
    with subprocess.Popen(
        [ROOT / "tests/slurm.sh", *words], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as started:
        printed = ""
        for line in started.stderr:
            printed += line
            if "has been submitted" in line:
                (tmp_path / "mine.yaml").write_text("seed: 1")
    assert started.returncode == 0 and "SLURM jobid" in printed, printed[-5000:]
    assert (tmp_path / SUMMARY).read_text() == local_summary


def test_conda_gives_the_same_summary(local_summary, tmp_path):
    assert "Activating conda environment" in run(tmp_path, "--sdm", "conda")
    assert (tmp_path / SUMMARY).read_text() == local_summary


def test_a_run_that_fills_the_disk_finishes_once_there_is_room(local_summary, tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", tmp_path], check=True)
    try:
        for megabytes in (3, 30, 60):
            subprocess.run(["mount", "-o", f"remount,size={megabytes}m", tmp_path], check=True)
            run(tmp_path, succeeds=False)
        subprocess.run(["mount", "-o", "remount,size=1g", tmp_path], check=True)
        run(tmp_path)
        assert (tmp_path / SUMMARY).read_text() == local_summary
    finally:
        subprocess.run(["umount", tmp_path], check=True)
