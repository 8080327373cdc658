import pytest
import torch
from safetensors.torch import save_file

from facevoice.errors import InputError
from facevoice.io import checkpoints
from facevoice.io.checkpoints import load_checkpoint, save_checkpoint


def build(metadata):
    return torch.nn.Linear(metadata["inputs"], 2)


@pytest.fixture
def path(tmp_path):
    save_checkpoint(tmp_path / "model.safetensors", build({"inputs": 3}), "line", {"inputs": 3})
    return tmp_path / "model.safetensors"


def test_round_trip_gives_the_same_bytes(path):
    model, metadata = load_checkpoint(path, "line", build)
    save_checkpoint(path.with_name("again"), model, "line", metadata)
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_a_newer_format_is_refused(path, monkeypatch):
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="newer facevoice"):
        load_checkpoint(path, "line", build)


def test_another_kind_is_refused(path):
    with pytest.raises(InputError, match="kind 'line'"):
        load_checkpoint(path, "asd", build)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-5]),
        lambda path: torch.save(build({"inputs": 3}), path),
        lambda path: save_file({"weight": torch.ones(1)}, path),
        lambda path: save_checkpoint(path, build({"inputs": 4}), "line", {"inputs": 3}),
    ],
)
def test_other_files_are_refused_by_name(path, spoil):
    spoil(path)
    with pytest.raises(InputError, match=path.name):
        load_checkpoint(path, "line", build)
