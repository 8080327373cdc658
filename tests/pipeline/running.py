"""Running the workflow as a user does."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
SMALL = (
    "shards=2 demo.people=16 demo.train_scenes=4 demo.val_scenes=4 demo.scene_seconds=4 "
    "demo.au_rows=600 ltc.max_epochs=3 ltc.hidden_size=16 asd.sync.max_epochs=2 "
    "asd.sync.batches_per_epoch=5"
)


def command(*words, settings="", cores=2):
    """Targets and options come first among `words`, then top-level config such as `name=x`."""
    config = [str(word) for word in words if re.match(r"\w+=", str(word))]
    options = [str(word) for word in words if str(word) not in config]
    run = [sys.executable, "-m", "facevoice", "run", *options, f"--cores={cores}"]
    return [*run, "--config", f"set={settings}", *config]


def run(folder, *words, succeeds=True, code=None, **options):
    """What the run printed. `code` is a folder to import facevoice from."""
    environment = os.environ | ({"PYTHONPATH": str(code)} if code else {})
    done = subprocess.run(
        command(*words, **options),
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-5000:]
    return done.stdout


def planned(folder, *words, **options):
    """How many jobs of each rule a run would start."""
    printed = run(folder, *words, "--dry-run", **options)
    return Counter(re.findall(r"^(?:local)?rule (\w+):", printed, re.M))


def results_of(folder):
    """The bytes of every public result. Timings, logs and provenance may differ between runs."""
    private = {"work", "review", "logs", "corpus", "timings.json"}
    private |= {"config.yaml", "provenance.json", "report.html"}
    private |= {".facevoice-files.json", ".facevoice-runs.json"}
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        str(file): (folder / file).read_bytes() for file in files if not private & {*file.parts}
    }


def public(results):
    """Every file that a user sees, but for logs and work."""
    files = (path.relative_to(results) for path in results.rglob("*") if path.is_file())
    seen = (file for file in files if not re.match(r"work/|logs/|\.", str(file)))
    return {str(file): (results / file).read_bytes() for file in seen}


def differences(first, second):
    first, second = results_of(first), results_of(second)
    return sorted(name for name in first | second if first.get(name) != second.get(name))


def code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def run_python(folder, blocks):
    command = [sys.executable, "-c", "\n".join(blocks)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert blocks and done.returncode == 0, done.stderr


def au_tables_job(work, rows):
    """What its rule hands to `generate_au_tables`, to write into `work/out`."""
    recipe = {"step": "generate_au_tables", "code": "", "settings": ""}
    return {
        "inputs": {},
        "outputs": {"out": str(work / "out/.done")},
        "values": {"rows": rows, "seed": 0},
        "work": str(work),
        "recipe": recipe | {"wildcards": {}, "sources": {}},
        "is_forced": False,
    }
