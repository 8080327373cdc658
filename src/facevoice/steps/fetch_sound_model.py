"""Put a checked sound model where every job can read it."""

import shutil
from pathlib import Path

from facevoice.io.sound_models import SPEECH_ENCODER, fetch_speech_encoder, fetch_voice_encoder


def run(*, source: Path | None, model: Path) -> None:
    fetch = fetch_speech_encoder if model.name == SPEECH_ENCODER else fetch_voice_encoder
    shutil.copyfile(fetch(source), model)
