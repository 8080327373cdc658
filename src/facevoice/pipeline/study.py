"""A study's variants: the config once for each seed and combination of settings."""

import re
from hashlib import sha256
from itertools import product
from math import prod
from typing import Any, NamedTuple

from facevoice.errors import InputError
from facevoice.pipeline.branches import BRANCHES
from facevoice.pipeline.compose import flatten, merged, validated
from facevoice.pipeline.schema import Config

MOST_VARIANTS = 1000


class Variant(NamedTuple):
    changes: dict[str, Any]
    config: Config


def _identifier(changes: dict[str, Any]) -> str:
    exact = ",".join(f"{key}={value}" for key, value in changes.items()) or "base"
    # A target with "=" in it would be taken for a setting.
    plain = re.sub(r"[^\w.,-]+", "-", exact)
    readable = len(plain) <= 100 and plain == exact.replace("=", "-")
    return plain if readable else f"{plain[:90]}-{sha256(exact.encode()).hexdigest()[:6]}"


def expand_study(config: Config) -> dict[str, Variant]:
    """Each variant under its folder, such as `variants/seed-1/`. A plain run has one, under ''."""
    grid = flatten(config.grid) | ({"seed": list(config.seeds)} if config.seeds else {})
    if not grid and not config.variants:
        return {"": Variant({}, config)}
    for key, values in grid.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"Config key 'grid.{key}' can't be {values!r}: give a list of values.")
    if prod(map(len, grid.values())) * len(config.variants or [{}]) > MOST_VARIANTS:
        raise InputError(f"The study has over {MOST_VARIANTS} variants. Split it into several.")

    base = config.model_dump(mode="json", exclude={"seeds", "grid", "variants"})
    variants = {}
    for listed, values in product(config.variants or [{}], product(*grid.values())):
        changes = flatten(listed) | dict(zip(grid, values, strict=True))
        changed = validated(merged(base, changes))
        if shared := [key for key in changes if key.split(".")[0] not in ("seed", *BRANCHES)]:
            raise InputError(
                f"A study's variants share their media and features, so '{shared[0]}' can't "
                "vary. Give each of its values a run with a name of its own."
            )
        variants[f"variants/{_identifier(changes)}/"] = Variant(changes, changed)
    return variants
