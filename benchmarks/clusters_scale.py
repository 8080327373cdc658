"""Time and peak memory of both rules, and of `sweep_k`, on large synthetic inputs.

python -m benchmarks.clusters_scale [PEOPLE ...]
"""

import subprocess
import sys
import time
from importlib import import_module
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory

from fixtures.cluster_corpus import plan_clips, write_corpus

_STEPS = {"sweep_people": "sweep", "measure_agreement": "agreement", "relate_measures": "relations"}
_PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
_SWEEP_K = (
    "import numpy, facevoice; "
    "facevoice.sweep_k(numpy.random.default_rng(0).standard_normal((100_000, 26)))"
)


def _measure(name: str, code: str) -> None:
    start = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-c", f"{code}; {_PEAK}"])
    print(
        f"{name}: {time.perf_counter() - start:.1f} s, {int(kilobytes) / 1024:.0f} MB", flush=True
    )


def measure_rules(people: int) -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        paths = write_corpus(folder, plan_clips(people, groups=8, clips=3), frames=200)
        paths["sweep"] = folder / "sweep"
        for step, out in _STEPS.items():
            taken = signature(import_module(f"facevoice.steps.{step}").run).parameters
            given = {name: str(path) for name, path in paths.items() if name in taken}
            given |= {"out": str(folder / out)}
            call = f"validate_call(run)(**{given!r}, settings={{}}, seed=0)"
            imports = f"from pydantic import validate_call; from facevoice.steps.{step} import run"
            _measure(f"{step}, {people:,} people", f"{imports}; {call}")


def main(*sizes: str) -> None:
    for people in sizes or (720, 7200):
        measure_rules(int(people))
    if not sizes:
        _measure("sweep_k, 100,000 x 26", _SWEEP_K)


if __name__ == "__main__":
    main(*sys.argv[1:])
