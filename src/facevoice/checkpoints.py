"""Saved models: weights as safetensors and the rest as JSON, so that loading runs no code."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from facevoice.errors import InputError
from facevoice.formats import VERSION_KEY, check_version

FORMAT_VERSION = 1
# One entry holds everything, because safetensors writes several in an arbitrary order.
_HEADER = "facevoice"

Model = TypeVar("Model", bound=torch.nn.Module)


def save_checkpoint(
    path: Path, model: torch.nn.Module, kind: str, metadata: Mapping[str, Any]
) -> None:
    """Save a model's state with the plain JSON values that are needed to build it again."""
    header = {VERSION_KEY: FORMAT_VERSION, "kind": kind, "metadata": dict(metadata)}
    state = {name: value.cpu().contiguous().clone() for name, value in model.state_dict().items()}
    path.write_bytes(save(state, {_HEADER: json.dumps(header, sort_keys=True)}))


def load_checkpoint(
    path: Path | str, kind: str, build: Callable[[dict[str, Any]], Model]
) -> tuple[Model, dict[str, Any]]:
    """The model that `build` makes from the metadata, with its weights, and that metadata."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file. Give the path of a .safetensors model.")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER, "{}"))
            check_version(path, header.get(VERSION_KEY), FORMAT_VERSION)
            if header["kind"] != kind:
                raise InputError(
                    f"{path}: this model is of the kind '{header['kind']}'. "
                    f"Give one of the kind '{kind}'."
                )
            model = build(header["metadata"])
            model.load_state_dict({name: file.get_tensor(name) for name in file.offset_keys()})
    except InputError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path}: this is no facevoice model, or it is damaged ({error}). "
            "Copy it again, or train it anew."
        ) from error
    return model.eval(), header["metadata"]
