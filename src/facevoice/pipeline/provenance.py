"""What a run was made with, in words that can be shared."""

import json
import platform
import re
import subprocess
from collections.abc import Mapping
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any

from facevoice.pipeline.code_digest import PACKAGE
from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.schema import INPUTS, Config

_PRIVATE = (*INPUTS, "name", "face_models", "grid", "variants")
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
    return f"{key}={json.dumps(value, separators=',:', ensure_ascii=False)}".replace('"', "")


def _commit() -> str | None:
    checkout = PACKAGE.parent.parent
    if not (checkout / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    done = subprocess.run(describe, cwd=checkout, capture_output=True, text=True)
    return done.stdout.strip() or None


def describe_run(config: Config, digests: Mapping[str, str]) -> dict[str, Any]:
    needed = [line for line in requires("facevoice") or [] if "extra ==" not in line]
    libraries = ["facevoice", *(re.split(r"[^\w-]", line)[0] for line in needed)]
    defaults = {key: value for key, value, _ in walk_schema(Config())}
    changed = [(key, value) for key, value, _ in walk_schema(config) if value != defaults[key]]
    return {
        "command": "facevoice run --cores 2 --configfile results/NAME/config.yaml",
        "synthetic": not config.inputs,
        "commit": _commit(),
        "seeds": config.seeds or [config.seed],
        "changed_settings": [shareable(key, value) for key, value in changed],
        "input_digests": {key: digests[key] for key in config.inputs},
        "versions": {"python": platform.python_version(), **{n: version(n) for n in libraries}},
    }
