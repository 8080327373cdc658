"""`facevoice run`: Snakemake on the workflow that ships in the package."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def workflow_folder() -> Path:
    """Where the Snakefile is: inside a wheel's package, or at the top of a checkout."""
    packaged = _PACKAGE / "_workflow"
    return packaged if packaged.is_dir() else _PACKAGE.parent.parent


def main(argv: list[str]) -> None:
    home = workflow_folder()
    shipped = "workflow/profiles/slurm"
    if not Path(shipped).exists():
        argv = [
            str(home / shipped) if word in (shipped, "slurm") and before == "--profile" else word
            for before, word in zip(["", *argv], argv, strict=False)
        ]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(home / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *argv])
