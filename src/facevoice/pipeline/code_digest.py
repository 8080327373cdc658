"""The code and libraries that a step runs, so that a change reruns just the steps it touches."""

import platform
import re
from functools import cache
from hashlib import sha256
from importlib.metadata import distributions, version
from pathlib import Path

import grimp

PACKAGE = Path(__file__).parent.parent
DATA_FILES = {
    "facevoice.asd.detector": "asd/shipped/*.safetensors",
    "facevoice.face.covering": "face/shipped/covering.safetensors",
    "facevoice.face.frontal": "face/shipped/head.safetensors",
    "facevoice.report.guide": "report/guide.yaml",
    "facevoice.report.page": "report/templates/*",
    "facevoice.report.references": "report/references.yaml",
    "facevoice.review.page": "review/templates/*",
}
"""What a module reads from the package, besides code."""


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("facevoice", include_external_packages=True, cache_dir=None)


@cache
def _module_digest(module: str) -> bytes:
    place = PACKAGE.parent.joinpath(*module.split("."))
    files = [place / "__init__.py" if place.is_dir() else place.with_suffix(".py")]
    if module in DATA_FILES:
        files += sorted(PACKAGE.glob(DATA_FILES[module]))
    return sha256(b"".join(file.read_bytes() for file in files)).digest()


@cache
def modules_of(step: str) -> set[str]:
    """All of ours that a step imports, and the top names of the libraries that those import."""
    module = f"facevoice.steps.{step}"
    return {module, *_imports().find_upstream_modules(module)}


def code_digest(step: str) -> str:
    ours = sorted(module for module in modules_of(step) if module.split(".")[0] == "facevoice")
    return sha256(b"".join(map(_module_digest, ours))).hexdigest()[:16]


@cache
def _libraries() -> list[tuple[set[str], str, str]]:
    """Each library that we import: the names that it is imported by, its own, and its version.

    `packages_distributions` would take ten times as long, on every run.
    """
    libraries, imported = [], _imports().modules - {"facevoice"}
    for library in distributions():
        names = set(re.findall(r"^\w+", library.read_text("RECORD") or "", re.MULTILINE))
        if names & imported:
            libraries.append((names & imported, library.name, version(library.name)))
    return libraries


def libraries_of(step: str) -> dict[str, str]:
    """The version of each library that a step imports."""
    used = {name: own for names, name, own in _libraries() if names & modules_of(step)}
    return {"python": platform.python_version(), **dict(sorted(used.items()))}
