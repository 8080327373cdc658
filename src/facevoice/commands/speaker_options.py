"""The options that `detect` and `live` share."""

import argparse
from pathlib import Path


def add_speaker_options(parser: argparse.ArgumentParser, look_ahead: float | None) -> None:
    add = parser.add_argument
    add(
        "--model", metavar="FILE", help="a checkpoint from the pipeline (default: the shipped sync)"
    )
    add(
        "--look-ahead",
        type=float,
        default=look_ahead,
        metavar="SECONDS",
        help="how long after a frame its score may depend on; more is more accurate (at least "
        f"0.2; default: {look_ahead or 'the whole file, or all that the model can use'})",
    )
    add("--face-models", type=Path, metavar="DIR", help="the face models, if PyPI is out of reach")
