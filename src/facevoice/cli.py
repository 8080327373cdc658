"""The `facevoice` command. Only the chosen subcommand is imported, so help is instant."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from facevoice.errors import InputError, MachineFault

COMMANDS = {
    "run": "run the pipeline; takes the arguments of snakemake",
    "score": "the official AVA average precision of a predictions file",
    "detect": "find who speaks when in a video",
    "live": "mark who speaks, from a webcam, in the browser",
    "draw": "draw a face from action units",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="facevoice", description="Study faces and voices.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1]).command
    try:
        return import_module(f"facevoice.commands.{command}").main(arguments[1:]) or 0
    except (InputError, MachineFault, OSError) as error:
        print(f"facevoice {command}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
