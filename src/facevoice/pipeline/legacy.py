"""Results folders of releases 0.1.0 and 0.2.0, which kept no record of their files.

Their results can be told by name, but not from an edited copy. So they are set aside, not removed.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_NOT_OURS = (OSError, ValueError, LookupError, TypeError)
_TOP_FILES = [
    *["config.yaml", "provenance.json", "inputs.json", "dropped.csv", "features/band.json"],
    *["media/clips.parquet", "media/sheet.parquet", "media/result.json"],
    *["features/*/part-0.parquet", "features/*/.snakemake_timestamp"],
    *["logs/begin_history.log", "review/index.html", "review/recordings/.snakemake_timestamp"],
    *[f"review/recordings/{'[0-9a-f]' * 16}.{ending}" for ending in ("js", "jpg")],
]
_VARIANT_FILES = ["report.html", "summary.json", "people.csv"]
_SECTIONS = "cleaning relations sweep explanation agreement ltc asd/* au flow planted study"
_SECTION_FILES = [
    *["result.json", "timings.json", ".snakemake_timestamp", "people.parquet", "pairs.csv"],
    *["classes.csv", "predictions.csv", "predictions_test.csv", "truth.csv", "epochs.csv"],
    *["split.csv", "datasets.csv", "model.h5", "model.joblib"],
    *["model.safetensors", "ltc.safetensors", "gru.safetensors"],
]


def read_inputs(results: Path) -> dict[str, Any] | None:
    """The `paths` and `files` of such a folder's input, or None if it is no such folder."""
    with suppress(*_NOT_OURS):
        inputs = json.loads((results / "inputs.json").read_bytes())
        return {"paths": inputs["paths"], "files": inputs["files"]}
    with suppress(*_NOT_OURS):
        return {"paths": dict(json.loads((results / "work/inputs.json").read_bytes()))}
    with suppress(*_NOT_OURS):  # Release 0.1.0, without its work folder.
        if json.loads((results / "provenance.json").read_bytes())["versions"]["facevoice"]:
            return {"paths": {}}
    return None


def _section_files(folder: Path) -> Iterator[Path]:
    with suppress(*_NOT_OURS):
        shown = json.loads((folder / "result.json").read_bytes()).get("report", {})
        yield from (folder / name for name in _SECTION_FILES)
        for figure in shown["figures"]:
            yield from (folder / f"{figure['name']}.{ending}" for ending in ("png", "pdf", "csv"))
        yield from (folder / f"{table['name']}.csv" for table in shown["tables"])


def result_files(results: Path) -> set[str]:
    """The files that bear the name of a result, by their path in the folder."""
    paths = [path for pattern in _TOP_FILES for path in results.glob(pattern)]
    for top in [results, *results.glob("variants/*/")]:
        paths += [top / name for name in _VARIANT_FILES]
        folders = (folder for pattern in _SECTIONS.split() for folder in top.glob(pattern))
        paths += [path for folder in folders for path in _section_files(folder)]
    return {path.relative_to(results).as_posix() for path in paths if path.is_file()}
