import pytest
from hypothesis import settings

from fixtures import DATA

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
