"""Checks shared by the functions that users call."""

from numbers import Integral

from facevoice.errors import InputError


def check_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}.")


def check_seed(seed: object) -> None:
    check_whole("seed", seed, 0, 2**64 - 1)
