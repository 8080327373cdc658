"""JSON that any other program can read."""

from pathlib import Path
from typing import Any

from pydantic_core import to_json


def write_json(value: Any, path: Path) -> None:
    """Write strict JSON: NumPy values become plain ones, and NaN becomes null."""
    text = to_json(value, indent=1, inf_nan_mode="null", fallback=lambda array: array.tolist())
    path.write_bytes(text + b"\n")
