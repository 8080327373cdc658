import pytest

from fixtures.grid_scenes import in_turn, read_clip, write_video


@pytest.fixture(scope="session")
def two_people(shared_data):
    return [read_clip(shared_data / "grid" / name) for name in ("s2/bbaf1n.mpg", "s4/bbaf2a.mpg")]


@pytest.fixture(scope="session")
def dialogue(two_people, tmp_path_factory):
    """The left face says "bin blue at f one now", and from 3 s the right one "... two again"."""
    return write_video(tmp_path_factory.mktemp("dialogue") / "a talk.mp4", *in_turn(*two_people))
