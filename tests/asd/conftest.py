import pytest

from tests.asd.data_sets import pack, write_data_set


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asd")
    return pack(write_data_set(folder / "ava"), folder / "store")
