import numpy as np
import pytest
from hypothesis import settings

from facevoice.demo.people import make_stranger
from facevoice.demo.recordings import make_take
from fixtures import DATA
from fixtures.recordings import write_recording

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip("the real recordings and tables in ../shared/data are absent")
    return DATA


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep tests that share a slow fixture in one worker: a file's, or all that use the demo."""
    for item in items:
        group = "demo" if "demo" in item.fixturenames else item.path.name
        item.add_marker(pytest.mark.xdist_group(group))
    # With the slow ones first, both workers finish together.
    items.sort(key=lambda item: item.path.parent.name not in ("pipeline", "speakers"))


@pytest.fixture(scope="session")
def drawn_talk():
    """Eight seconds of a drawn face that talks: frames and sound."""
    rng = np.random.default_rng(14)
    frames, audio = make_take(make_stranger(rng), 8.0, rng)
    return np.array(frames), audio


@pytest.fixture(scope="session")
def tagged_in_latin_1(drawn_talk, tmp_path_factory):
    """That talk, in a file whose own title and whose streams' titles are not UTF-8."""
    path = write_recording(
        tmp_path_factory.mktemp("tags") / "a.mkv", *drawn_talk, title="Zo? talks"
    )
    content = path.read_bytes()
    assert content.count(b"Zo? talks") == 3
    path.write_bytes(content.replace(b"Zo? talks", "Zoë talks".encode("latin-1")))
    return path
