"""Take VGG16's pretrained convolutions from a folder or from the Hugging Face hub."""

from pathlib import Path

from facevoice.errors import InputError
from facevoice.io import hub

_FILE = "model.safetensors"


def _locate(weights: str) -> Path:
    way_out = f"set asd.transfer.weights to a folder that holds {_FILE}"
    folder = Path(weights) if Path(weights).is_dir() else hub.download(weights, [_FILE], way_out)
    if not (folder / _FILE).is_file():
        raise InputError(f"{weights} has no {_FILE}. Give timm/vgg16.tv_in1k, or a copy of it.")
    return folder / _FILE


def run(*, weights: str, out: Path) -> None:
    from safetensors import SafetensorError, safe_open
    from safetensors.numpy import save_file

    path = _locate(weights)
    try:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.offset_keys() if name.startswith("features.")]
            save_file({name: file.get_tensor(name) for name in names}, out)
    except SafetensorError as error:
        raise InputError(f"{path}: this is no safetensors file ({error}). Copy it again.") from None
