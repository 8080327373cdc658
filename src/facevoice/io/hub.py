"""Getting a model's files from the Hugging Face hub, whole and undamaged."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from facevoice.errors import InputError
from facevoice.io.digests import has_digest, has_sha1

WHISPER_TINY, PYANNOTE = "openai/whisper-tiny", "onnx-community/pyannote-segmentation-3.0"


class Pin(NamedTuple):
    commit: str
    sha256: str
    """Of the file with the weights."""


PINS = {
    WHISPER_TINY: Pin(
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "openai/whisper-base": Pin(
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    PYANNOTE: Pin(
        "733a93b6473d019a773298e08cefa686894b1854",
        "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    ),
    "timm/vgg16.tv_in1k": Pin(
        "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
        "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
    ),
}
"""The models that defaults name, so that a new upload changes nobody's results."""
_WEIGHTS = (".safetensors", ".onnx")
_CANNOT_WRITE = {errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS}
_SHA256_DIGITS, _SHA1_DIGITS = 64, 40


@contextmanager
def _plain_errors(model: str, way_out: str) -> Iterator[None]:
    # The client passes on whatever its HTTP library raises, and changes that library at times.
    try:
        yield
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__ and str(cause.__cause__):
            cause = cause.__cause__
        said = str(cause).strip().partition("\n")[0]
        if isinstance(cause, OSError) and cause.errno in _CANNOT_WRITE:
            fix = "Set HF_HOME to a folder that has room and that you may write to"
        else:
            fix = "Check the name, the connection and any proxy, and run again"
        raise InputError(
            f"{model} could not be downloaded from the Hugging Face hub "
            f"({type(cause).__name__}: {said}). {fix}. Or {way_out}."
        ) from None


def _is_intact(path: Path, pin: Pin | None) -> bool:
    if pin and path.suffix in _WEIGHTS:
        return has_digest(path, pin.sha256)
    # The cache links to each file under the digest that the hub gave, but never checks it.
    digest = path.readlink().name if path.is_symlink() else ""
    if len(digest) == _SHA256_DIGITS:
        return has_digest(path, digest)
    return len(digest) != _SHA1_DIGITS or has_sha1(path, digest)


def _snapshot(model: str, files: Sequence[str], patterns: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    if model not in PINS:
        return Path(snapshot_download(model, allow_patterns=[*files, *patterns]))
    # File by file, what is cached needs no network, not even to fail at.
    for file in files:
        path = Path(hf_hub_download(model, file, revision=PINS[model].commit))
    return path.parents[file.count("/")]


def download(model: str, files: Sequence[str], way_out: str, patterns: Sequence[str] = ()) -> Path:
    """The folder in the hub's cache with a model's files, each checked and, if damaged, replaced.

    A pinned model has all of `files`. Any other is taken at its newest, with those that it has
    and any that match `patterns`. `way_out` is what to do without the hub.
    """
    from huggingface_hub import hf_hub_download

    with _plain_errors(model, way_out):
        folder = _snapshot(model, files, patterns)
    found = {path for pattern in (*files, *patterns) for path in folder.glob(pattern)}
    for path in sorted(found):
        if _is_intact(path, PINS.get(model)):
            continue
        file = path.relative_to(folder).as_posix()
        with _plain_errors(model, way_out):
            hf_hub_download(model, file, revision=folder.name, force_download=True)
        if not _is_intact(path, PINS.get(model)):
            # Other programs share this cache, and would trust the file.
            path.resolve().unlink()
            path.unlink(missing_ok=True)
            raise InputError(
                f"{file} of {model} came damaged from the Hugging Face hub, and was not kept. "
                f"Check the connection and any proxy, and run again. Or {way_out}."
            )
    return folder
