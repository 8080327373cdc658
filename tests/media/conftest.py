from functools import cache

import pytest

from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Entry, Selection
from facevoice.media.decode import Recording
from fixtures.interviews import make_cleaner


@pytest.fixture(scope="session")
def grid(shared_data):
    """The frames and sound of a GRID speaker's n-th clip."""

    @cache
    def load(person="s1", number=0):
        path = sorted((shared_data / "grid" / person).glob("*.mpg"))[number]
        with Recording(path) as recording:
            return [rgb for _, rgb in recording.frames()], recording.audio() * 0.7

    return load


@pytest.fixture(scope="session")
def clean():
    cleaner = cache(make_cleaner)

    def clean_file(path, selection=Selection(), **settings):  # noqa: B008
        return cleaner(MediaSettings(**settings))(Entry(path.name, path, "someone", selection))

    return clean_file
