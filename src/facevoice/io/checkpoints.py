"""Saved models: weights as safetensors and the rest as JSON, so that loading runs no code."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from facevoice.errors import InputError
from facevoice.io.versions import VERSION_KEY, check_version

if TYPE_CHECKING:
    from torch.nn import Module

FORMAT_VERSION = 2
"""Version 2 has a new `sync` speaker detector, and all the window settings of an `ltc` model."""
# One entry holds everything, because safetensors writes several in an arbitrary order.
_HEADER = "facevoice"


def save_checkpoint(path: Path, model: Module, kind: str, metadata: Mapping[str, Any]) -> None:
    """Save a model's state with the plain JSON values that are needed to build it again."""
    header = {VERSION_KEY: FORMAT_VERSION, "kind": kind, "metadata": dict(metadata)}
    state = {name: value.cpu().contiguous().numpy() for name, value in model.state_dict().items()}
    path.write_bytes(save(state, {_HEADER: json.dumps(header, sort_keys=True)}))


@contextmanager
def _damage_as_input_error(path: Path | str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path}: this is no facevoice model, or it is damaged ({error}). "
            "Copy it again, or train it anew."
        ) from error


def read_checkpoint(path: Path | str, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """A saved model's arrays and metadata, without importing torch."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file. Give the path of a .safetensors model.")
    with _damage_as_input_error(path), safe_open(path, "numpy") as file:
        header = json.loads((file.metadata() or {}).get(_HEADER, "{}"))
        check_version(path, header.get(VERSION_KEY), FORMAT_VERSION)
        if header["kind"] != kind:
            raise InputError(
                f"{path}: this model is of the kind '{header['kind']}'. "
                f"Give one of the kind '{kind}'."
            )
        return {name: file.get_tensor(name) for name in file.offset_keys()}, header["metadata"]


def load_checkpoint[Model: Module](
    path: Path | str, kind: str, build: Callable[[dict[str, Any]], Model], part: str = ""
) -> tuple[Model, dict[str, Any]]:
    """The model that `build` makes from the metadata, with its weights, and that metadata.

    `part` is the prefix of its weights' names, if it is only a part of what was saved.
    """
    import torch

    arrays, metadata = read_checkpoint(path, kind)
    with _damage_as_input_error(path):
        model = build(metadata)
        own = {name: array for name, array in arrays.items() if name.startswith(part)}
        model.load_state_dict({n.removeprefix(part): torch.from_numpy(a) for n, a in own.items()})
    return model.eval(), metadata
