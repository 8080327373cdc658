"""`facevoice run`: Snakemake on the workflow that ships in the package."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from facevoice.errors import InputError

_PACKAGE = Path(__file__).parent.parent


def workflow_folder() -> Path:
    """Where the Snakefile is: inside a wheel's package, or at the top of a checkout."""
    packaged = _PACKAGE / "_workflow"
    return packaged if packaged.is_dir() else _PACKAGE.parent.parent


def _check_config_files(argv: list[str]) -> None:
    """Snakemake would answer a missing one with a traceback."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    for path in parser.parse_known_args(argv)[0].configfile:
        if not path.is_file():
            raise InputError(
                f"{path}: there is no such config file. To repeat a run, go to the folder where it "
                "was started, which holds results/."
            )


def main(argv: list[str]) -> None:
    if sys.platform == "win32":
        raise InputError("The pipeline's jobs need a POSIX shell. On Windows, run it in WSL.")
    _check_config_files(argv)
    home = workflow_folder()
    shipped = "workflow/profiles/slurm"
    if not Path(shipped).exists():
        argv = [
            str(home / shipped) if word in (shipped, "slurm") and before == "--profile" else word
            for before, word in zip(["", *argv], argv, strict=False)
        ]
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(home / "Snakefile")]
    os.execv(sys.executable, [*snakemake, *argv])
