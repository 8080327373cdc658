"""Getting MediaPipe's face models (Google, Apache-2.0) out of their makers' wheel."""

from pathlib import Path

from platformdirs import user_cache_path

from facevoice.errors import InputError
from facevoice.io.digests import has_digest
from facevoice.io.wheels import extract_from_wheel

DETECTOR, MESH = "face_detection_full_range_sparse.tflite", "face_landmark.tflite"
_SHA256 = {
    DETECTOR: "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    MESH: "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
}
_RELEASE = "0.10.21"
_MEMBERS = [
    f"mediapipe/modules/face_detection/{DETECTOR}",
    f"mediapipe/modules/face_landmark/{MESH}",
    f"mediapipe-{_RELEASE}.dist-info/LICENSE",
]
# The models are the same bytes on every platform, but not every platform has a wheel.
_WHEEL = ["--platform=manylinux_2_28_x86_64", "--python-version=3.12", f"mediapipe=={_RELEASE}"]
_OPTIONS = "face_models or --face-models"


def _faults(folder: Path) -> list[str]:
    return [name for name, digest in _SHA256.items() if not has_digest(folder / name, digest)]


def fetch_face_models(folder: Path | None = None) -> Path:
    """A folder with both models, checked: the one given, or the user's cache, filled once."""
    if folder is None:
        folder = user_cache_path("facevoice") / f"mediapipe-{_RELEASE}"
        if _faults(folder):
            way_out = f"name a folder that holds its {DETECTOR} and {MESH} with {_OPTIONS}"
            extract_from_wheel(_WHEEL, _MEMBERS, folder, way_out)
    if faults := _faults(folder):
        raise InputError(
            f"{folder / faults[0]}: missing, or not the file from mediapipe {_RELEASE} (its "
            "sha256 differs). Copy it from that wheel, or leave face_models unset."
        )
    return folder
