import shutil

import pytest

from tests.pipeline.running import SMALL, run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A working folder, with an awkward name, in which a small demo has run."""
    folder = tmp_path_factory.mktemp("it's a demo")
    (folder / "printed.txt").write_text(run(folder, settings=SMALL))
    return folder


@pytest.fixture(scope="session")
def corpus(demo, tmp_path_factory):
    """The demo's generated data, as a user's own."""
    return shutil.copytree(demo / "results/demo/corpus", tmp_path_factory.mktemp("in") / "corpus")
