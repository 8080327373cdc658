"""One run at a time in a results folder."""

import subprocess
import sys

from tests.pipeline.running import run

HOLD = (
    "import gc, pathlib; from facevoice.pipeline.ownership import take_ownership; "
    "take_ownership(pathlib.Path('results/demo/work/lock')); "
    "gc.collect(); print(flush=True); input()"
)


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], cwd=tmp_path, **pipes) as first:
        first.stdout.readline()
        refusal = run(tmp_path, "results/demo/config.yaml", succeeds=False)
        first.kill()
    assert "Another run is writing to results/demo" in refusal
    run(tmp_path, "results/demo/config.yaml")
