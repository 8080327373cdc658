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


def _in_words(counts: Mapping[str, int]) -> str:
    videos = "1 video" if counts["videos"] == 1 else f"{counts['videos']:,} videos"
    people = {0: "", 1: " of 1 person"}.get(counts["people"], f" of {counts['people']:,} people")
    return f"{videos}{people} ({counts['seconds'] / 60:,.1f} minutes of faces)"


def training_in_words(metadata: Mapping[str, Any]) -> str:
    """A sentence that leaves out the source's name, so that it may go into a report."""
    if not (record := metadata.get("trained_on")):
        return "The checkpoint does not record what it was trained on."
    labels = "model-labelled" if record["model_labelled"] else "annotated"
    picked = f"threshold was picked on {_in_words(record['pick'])}"
    if not metadata["parameters"]:
        return f"Its {picked}, {labels}."
    return f"It was trained on {_in_words(record['train'])}, {labels}. Its {picked}."
