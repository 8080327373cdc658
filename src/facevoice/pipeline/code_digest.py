"""A digest of all the code that a step runs, so that an edit reruns just the steps it touches."""

import re
from functools import cache
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# Parsing would be exact, and fifty times as slow. Imports here are absolute and formatted alike.
_IMPORT = re.compile(r"^ *(?:from|import) facevoice([\w.]*)(?: import (\([^)]*\)|.*))?", re.M)
_QUOTED_NAME = re.compile(r'"([\w.-]+)"')


@cache
def _read(module: Path) -> tuple[bytes, frozenset[Path]]:
    """A file's digest, and the modules it imports and the data files it names beside it."""
    content = module.read_bytes()
    needs: set[Path] = set()
    if module.suffix == ".py":
        source = content.decode()
        for dotted, names in _IMPORT.findall(source):
            place = PACKAGE.joinpath(*dotted.split("."))
            needs.add(place.with_suffix(".py"))
            if place.is_dir():
                needs.update(place / f"{name}.py" for name in re.findall(r"\w+", names))
        quoted = set(_QUOTED_NAME.findall(source))
        for path in module.parent.iterdir():
            if path.name in quoted and not (path / "__init__.py").exists():
                needs.update([path, *path.rglob("*")])
    return sha256(content).digest(), frozenset(path for path in needs if path.is_file())


@cache
def code_digest(step: str) -> str:
    waiting, seen = [PACKAGE / "steps" / f"{step}.py"], set()
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            waiting += _read(module)[1]
    return sha256(b"".join(_read(module)[0] for module in sorted(seen))).hexdigest()[:16]
