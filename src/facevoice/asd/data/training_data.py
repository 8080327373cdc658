"""A checkpoint's record of what it was trained on. It holds counts, and names no person."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def _counts(tracks: pd.DataFrame) -> dict[str, int]:
    seconds = (tracks["end"] - tracks["start"]).sum()
    videos, people = tracks["video"].nunique(), tracks["person"].nunique()
    return {"videos": videos, "people": people, "seconds": round(seconds)}


def describe_training_data(source: str, parts: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    return {
        "source": source,
        "model_labelled": bool(parts["train"]["model_labelled"].any()),
        "train": _counts(parts["train"]),
        "pick": _counts(parts["pick"]),
    }
