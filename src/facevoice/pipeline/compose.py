"""Composing the config with Hydra, and checking it against the schema."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, ValidationError
from yaml import YAMLError

from facevoice.errors import InputError
from facevoice.pipeline.schema import INPUTS, MODEL_FOLDERS, Config

_TEXT_KEYS = (*INPUTS, "name", "experiment", *MODEL_FOLDERS, "set")


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        nested = isinstance(value, Mapping) and value
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat


def merged(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`values` with `changes`, whose keys may be nested or dotted."""
    result = dict(values)
    for key, change in changes.items():
        for part in reversed(str(key).split(".")):
            change = {part: change}
        result = _overlaid(result, change)
    return result


def _overlaid(values: Any, changes: Any) -> Any:
    if not (isinstance(values, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**values, **{key: _overlaid(values.get(key), new) for key, new in changes.items()}}


def walk_schema(model: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str | None]]:
    """Each dotted key with its value and its description."""
    for name, field in type(model).model_fields.items():
        if isinstance(value := getattr(model, name), BaseModel):
            yield from walk_schema(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value, field.description


def _nearest_key(key: str) -> str:
    keys = [known for known, _, _ in walk_schema(Config())]
    same_ending = [known for known in keys if known.endswith(f".{key}")]
    return get_close_matches(key, same_ending or [*keys, "set"], n=1, cutoff=0)[0]


def validated(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as errors:
        problems = {}
        for error in errors.errors():
            key, value = ".".join(map(str, error["loc"])), error["input"]
            if error["type"] == "extra_forbidden":
                key = next(iter(flatten({key: value})))
                problems[key] = f"Unknown config key '{key}'. Did you mean '{_nearest_key(key)}'?"
            else:
                quote = (
                    " Put it in quotes." if error["type"] in ("string_type", "path_type") else ""
                )
                cause = error["msg"].removeprefix("Value error, ").rstrip(".")
                problems[key] = f"Config key '{key}' can't be {value!r}: {cause}.{quote}"
        raise InputError("\n".join(problems.values())) from None


def _hydra_overrides(text: object) -> list[str]:
    try:
        words = shlex.split(str(text or ""))
    except ValueError as error:
        raise InputError(f"Config key 'set' can't be {text!r}: {error}.") from None
    if bare := [word for word in words if "=" not in word]:
        raise InputError(f"Config key 'set': write {bare[0]!r} as KEY=VALUE, with no spaces.")
    return words


def _check_paths(config: Config) -> None:
    for key in (*INPUTS, *MODEL_FOLDERS):
        if (path := getattr(config, key)) is None:
            continue
        if not path.exists():
            siblings = [str(other) for other in path.parent.glob("*")]
            near = "".join(
                f" Did you mean '{n}'?" for n in get_close_matches(str(path), siblings, 1)
            )
            raise InputError(f"Config key '{key}': '{path}' does not exist.{near}")
        if key != "recordings" and not path.is_dir():
            raise InputError(f"Config key '{key}': '{path}' is a file. Give the folder it is in.")
    if config.example and config.inputs:
        raise InputError(
            f"{config.example} makes its own data. Leave out {', '.join(config.inputs)}."
        )


def compose_config(folder: Path, given: Mapping[str, Any], typed: Sequence[str] = ()) -> Config:
    """The defaults, `config.yaml`, the experiment, `given`, and last its `set`, in that order.

    `typed` holds the words after `--config`, since Snakemake turns `2024_01` into 202401.
    """
    changes = dict(given)
    for key, _, text in (word.partition("=") for word in typed):
        if key in _TEXT_KEYS:
            changes[key] = text
    words = _hydra_overrides(changes.pop("set", None))
    for key, _, text in (word.partition("=") for word in words):
        if key in _TEXT_KEYS:
            changes[key] = text
    overrides = [f"++{word.lstrip('+')}" for word in words if word.split("=")[0] not in _TEXT_KEYS]

    choice = []
    if experiment := changes.get("experiment"):
        known = sorted(path.stem for path in (folder / "experiment").glob("*.yaml"))
        if experiment not in known:
            nearest = get_close_matches(str(experiment), known, 1, cutoff=0)[0]
            raise InputError(
                f"Config key 'experiment': there is no {experiment!r}. Did you mean '{nearest}'? "
                f"The experiments are {', '.join(known)}."
            )
        choice = [f"experiment={experiment}"]
    try:
        with initialize_config_dir(str(folder.absolute()), version_base=None):
            composed = compose("config", [*choice, *overrides])
        values: Any = OmegaConf.to_container(composed, resolve=True)
    except (HydraException, OmegaConfBaseException) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise InputError(
            f"The config can't be composed: {cause}. Check 'set': a list is written [a,b], and "
            "text with commas or brackets needs quotes."
        ) from None
    except (YAMLError, UnicodeDecodeError) as error:
        raise InputError(f"{folder}: a config file is not valid YAML in UTF-8: {error}") from None
    set_keys = [word.split("=")[0].lstrip("+") for word in overrides]
    last = {key: reduce(getitem, key.split("."), values) for key in set_keys}
    config = validated(merged(merged(values, changes), last))
    _check_paths(config)
    return config
