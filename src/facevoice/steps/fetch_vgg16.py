"""Take VGG16's pretrained convolutions from a folder or from the Hugging Face hub."""

from pathlib import Path

from facevoice.errors import InputError

_FILE = "model.safetensors"


def _locate(weights: str) -> Path:
    if Path(weights).is_dir():
        if not (Path(weights) / _FILE).is_file():
            raise InputError(f"{weights}: there is no {_FILE} here. Add timm/vgg16.tv_in1k's.")
        return Path(weights) / _FILE
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(weights, _FILE))
    except (OSError, ValueError) as error:
        raise InputError(
            f"asd.transfer.weights={weights} is no folder, and the hub did not give it ({error}). "
            f"Check the name and the connection, or name a folder that holds {_FILE}."
        ) from None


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
