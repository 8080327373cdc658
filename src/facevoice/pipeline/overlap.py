"""Keeping a run's inputs and its outputs apart."""

import os
from collections.abc import Iterable
from pathlib import Path

from facevoice.errors import InputError
from facevoice.io.manifest import Manifest
from facevoice.pipeline import legacy
from facevoice.pipeline.record import MANIFEST
from facevoice.pipeline.schema import Config


def check_output_folders(config: Config, results: Path) -> None:
    for key, path in config.inputs.items():
        for written in filter(None, [results, config.asd.store]):
            if written.resolve().is_relative_to(path.resolve()):
                raise InputError(
                    f"Config key '{key}': {written} would be written inside {path}, and nothing "
                    "may be. Run from a folder outside it, or list the recordings in a sheet."
                )
    work = results / "work"
    # A run's first file there is its lock.
    if work.exists() and not (work / "lock").exists() and (work.is_file() or any(work.iterdir())):
        raise InputError(
            f"{work} is not facevoice's, and a run keeps its own files there. Rename it, or choose "
            "another name with name=NAME."
        )


def inputs_in(results: Path, inputs: Iterable[Path]) -> set[str]:
    """The inputs that lie in the results folder. Refuses any that a run may replace or remove."""
    top = f"{results.resolve()}/"
    real = {os.path.realpath(path): path for path in inputs}
    inside = {own.removeprefix(top): path for own, path in real.items() if own.startswith(top)}
    if inside:
        written = Manifest(results, MANIFEST).files.keys() | legacy.result_files(results)
        for name, path in inside.items():
            holds_a_result = path.is_dir() and any(own.startswith(f"{name}/") for own in written)
            if name in written or holds_a_result or Path(name).parts[0] == "work":
                raise InputError(
                    f"{path} is an input of this run, and also among its outputs. Copy it to a "
                    f"folder outside {results}, or choose another name with name=NAME."
                )
    return set(inside)
