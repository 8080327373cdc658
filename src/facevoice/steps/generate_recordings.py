"""Generate the demo's recordings, and save their planted truth."""

import json
from pathlib import Path

from facevoice.demo.recordings import write_recordings
from facevoice.demo.settings import DemoSettings


def run(*, out: Path, truth: Path, settings: DemoSettings, seed: int) -> None:
    truth.write_text(json.dumps(write_recordings(out, settings, seed), indent=1))
