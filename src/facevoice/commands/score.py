"""`facevoice score`: the official AVA average precision of a predictions file."""

import argparse
from pathlib import Path


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="facevoice score",
        description="Print the official AVA ActiveSpeaker average precision. Rows are joined on "
        "entity and timestamp, and tied scores count as one step.",
    )
    parser.add_argument("truth", type=Path, help="annotations, in any of the three dialects")
    parser.add_argument("predictions", type=Path, help="the eight official columns and a score")
    arguments = parser.parse_args(argv)

    from facevoice.asd.data.ava_format import match_predictions
    from facevoice.asd.evaluation.metrics import average_precision

    labels, scores = match_predictions(arguments.truth, arguments.predictions)
    print(f"average precision: {average_precision(labels, scores):.6f}")
