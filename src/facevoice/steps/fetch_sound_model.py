"""Put a checked sound model where every job can read it."""

from pathlib import Path

from safetensors.numpy import save

from facevoice.io.sound_models import SOUND_MODELS


def run(*, source: Path | None, model: Path) -> None:
    model.write_bytes(save(SOUND_MODELS[model.stem].fetch(source)))
