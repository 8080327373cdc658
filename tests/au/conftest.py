import numpy as np
import pandas as pd
import pytest

from facevoice.au.names import PYFEAT_AUS
from facevoice.au.settings import AuSettings
from facevoice.demo.au_tables import draw_aus, film, make_head, openface_table, write_au_tables
from facevoice.io.parquet import LANDMARK_COLUMNS
from facevoice.report.section import read_result
from facevoice.steps import fit_au, render_au
from fixtures.cluster_corpus import run_step


@pytest.fixture(scope="session")
def planted_table():
    """Makes a table of subjects, AUs, and landmarks that follow the planted deformations."""

    def make(rows=120, subjects=4, seed=0, aus=None, **co_occurrence):
        rng = np.random.default_rng(seed)
        subject = np.arange(rows) * subjects // rows
        aus = draw_aus(rng, rows, **co_occurrence) if aus is None else aus
        values = np.hstack([aus, film(rng, aus, subject)])
        table = pd.DataFrame(values, columns=[*PYFEAT_AUS, *LANDMARK_COLUMNS])
        return table.assign(subject=[f"s{seed}_{number}" for number in subject])

    return make


@pytest.fixture(scope="session")
def filmed():
    """Makes OpenFace's table of one take of one person, whose head turns."""

    def make(person=0, take=0, rows=60):
        head = make_head(np.random.default_rng(person))
        return pd.DataFrame(openface_table(np.random.default_rng([person, take, 1]), head, rows))

    return make


@pytest.fixture
def save(tmp_path):
    """Writes a table under a relative name in `tmp_path`."""

    def write(name, table):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(tmp_path / name, index=False)

    return write


@pytest.fixture(scope="session")
def demo_tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("au_tables")
    write_au_tables(folder, seed=0, rows=2400)
    return folder


@pytest.fixture(scope="session")
def run_branch(tmp_path_factory):
    def run(tables, **settings):
        out = tmp_path_factory.mktemp("au")
        run_step(
            fit_au,
            render_au,
            {"au_tables": tables},
            out=out,
            settings=AuSettings(**settings),
            seed=0,
        )
        return out, read_result(out)

    return run


@pytest.fixture(scope="session")
def demo_branch(demo_tables, run_branch):
    return run_branch(demo_tables)
