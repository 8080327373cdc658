"""The table of config keys in the manual: `python -m facevoice.pipeline.reference PAGE`."""

import json
import sys
from itertools import groupby
from pathlib import Path

from pydantic_core import to_jsonable_python

from facevoice.pipeline.compose import walk_schema
from facevoice.pipeline.schema import Config

HEADING = "## Keys\n"


def key_tables() -> str:
    lines = []
    for group, keys in groupby(walk_schema(Config()), lambda row: row[0].rpartition(".")[0]):
        lines += [
            "",
            f"### {group or 'Top level'}",
            "",
            "| key | default | meaning |",
            "|---|---|---|",
        ]
        for key, value, description in keys:
            default = json.dumps(to_jsonable_python(value)).replace('"', "")
            lines.append(f"| `{key}` | `{default}` | {' '.join((description or '').split())} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(page.read_text().partition(HEADING)[0] + HEADING + key_tables())
