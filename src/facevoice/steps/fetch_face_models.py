"""Put the checked face models where every job can read them."""

import shutil
from pathlib import Path

from facevoice.io.face_models import DETECTOR, MESH, fetch_face_models


def run(*, source: Path | None, models: Path) -> None:
    folder = fetch_face_models(source)
    models.mkdir(parents=True)
    for name in (DETECTOR, MESH, "LICENSE"):
        if (folder / name).exists():
            shutil.copyfile(folder / name, models / name)
