"""Environments for peers that can't be installed beside facevoice."""

import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a cached environment, built on first use."""
    folder = user_cache_path("facevoice") / "peers" / name
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
        (folder / "ready").touch()
    return folder / "bin/python"
