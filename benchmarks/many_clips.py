"""Time and memory from 1,000 to 10,000 synthetic videos of 1.2 s, ten a person."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from platformdirs import user_cache_path

from benchmarks.commands import measure
from facevoice.demo.people import make_stranger
from facevoice.demo.recordings import make_take, write_video

CORPUS = user_cache_path("facevoice") / "benchmarks" / "many_clips"


def generate(people: int) -> Path:
    """A sheet of that many people. Their videos are made once, and cached."""
    rows = ["file,person"]
    for number in range(people):
        rng = np.random.default_rng([9, number])
        person, files = make_stranger(rng), [f"{number}/{clip}.mp4" for clip in range(10)]
        if not (done := CORPUS / f"{number}/done").exists():
            for file in files:
                write_video(CORPUS / file, *make_take(person, 1.2, rng))
            done.touch()
        rows += [f"{file},{number}" for file in files]
    (sheet := CORPUS / f"{people}.csv").write_text("\n".join(rows))
    return sheet


if __name__ == "__main__":
    print(
        "| clips | target | wall s | CPU s | peak MB | planned in, s |\n|---|---|---|---|---|---|"
    )
    for people in (100, 1000):
        config = "--cores", str(os.cpu_count()), "--config", f"recordings={generate(people)}"
        with TemporaryDirectory() as folder:
            for target in ("features", "agreement"):
                cost = measure(folder, "run", target, *config)
                planned = measure(folder, "run", "--dry-run", *config).seconds
                figures = " | ".join(f"{figure:.1f}" for figure in (*cost, planned))
                print(f"| {10 * people:,} | `{target}` | {figures} |", flush=True)
