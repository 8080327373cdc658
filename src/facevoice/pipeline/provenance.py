"""What a run was made with, in words that can be shared."""

import json
import platform
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from facevoice import __version__
from facevoice.pipeline.code_digest import PACKAGE
from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.schema import INPUTS, MODEL_FOLDERS, Config

_MAIN_LIBRARIES = [
    *["ai-edge-litert", "av", "numba", "numpy", "praat-parselmouth", "pytorch-lightning"],
    *["scikit-learn", "scipy", "silero-vad", "torch"],
]
"""Those whose versions the report names."""
_PRIVATE = (*INPUTS, "name", *MODEL_FOLDERS, "person_pattern", "grid", "variants")
_MAY_NAME_A_FILE = re.compile(r"[/\\]|\.\w{2,}")


def shareable(key: str, value: Any) -> str:
    """`key=value`, less any value that could name a file or a person."""
    values = value if isinstance(value, list | tuple) else [value]
    if key in _PRIVATE or any(
        isinstance(part, Path | Mapping)
        or (isinstance(part, str) and _MAY_NAME_A_FILE.search(part))
        for part in values
    ):
        return f"{key}=…"
    return f"{key}={json.dumps(value, separators=(',', ':'), ensure_ascii=False)}".replace('"', "")


def variant_labels(variants: Sequence[Mapping[str, Any]]) -> list[str]:
    """Each variant's changes but for the seed. Those that look alike once shared get a number."""
    labels: dict[str, str] = {}
    settings = [{key: new for key, new in each.items() if key != "seed"} for each in variants]
    for changes in settings:
        label = " ".join(shareable(*change) for change in changes.items()) or "as configured"
        labels.setdefault(str(changes), f"{label} ({len(labels) + 1})" if "…" in label else label)
    return [labels[str(changes)] for changes in settings]


def _commit() -> str | None:
    checkout = PACKAGE.parent.parent
    if not (checkout / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    done = subprocess.run(describe, cwd=checkout, capture_output=True, text=True)
    return done.stdout.strip() or None


def describe_run(config: Config, digests: Mapping[str, str]) -> dict[str, Any]:
    installed = {found.name.lower().replace("_", "-"): found.version for found in distributions()}
    defaults = {key: value for key, value, _ in walk_schema(Config(shards=config.shards))}
    changed = [(key, value) for key, value, _ in walk_schema(config) if value != defaults[key]]
    resolved = f"results/{config.run_name}/config.yaml"
    return {
        "command": f"facevoice run --cores 2 --configfile {shlex.quote(resolved)}",
        "synthetic": not config.inputs,
        "commit": _commit(),
        "seeds": config.seeds or [config.seed],
        "changed_settings": [shareable(key, value) for key, value in changed],
        "input_digests": {key: digests[key] for key in config.inputs},
        "versions": {
            "facevoice": __version__,
            "python": platform.python_version(),
            **{name: installed.get(name) for name in _MAIN_LIBRARIES},
        },
        "installed": dict(sorted(installed.items())),
    }
