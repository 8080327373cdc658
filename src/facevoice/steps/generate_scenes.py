"""Generate the demo's AVA-format scenes."""

from pathlib import Path

from facevoice.demo.scenes import write_scenes
from facevoice.demo.settings import DemoSettings


def run(*, out: Path, settings: DemoSettings, seed: int) -> None:
    write_scenes(out, settings, seed)
