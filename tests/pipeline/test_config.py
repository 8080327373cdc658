from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from facevoice.errors import InputError
from facevoice.pipeline.compose import compose_config
from facevoice.pipeline.file_digests import FileDigests
from facevoice.pipeline.provenance import shareable
from facevoice.pipeline.study import expand_study

FOLDER = Path(__file__).parents[2] / "config"
EXPERIMENTS = sorted(path.stem for path in FOLDER.glob("experiment/*.yaml"))


def compose(*typed, **given):
    return compose_config(FOLDER, given, typed)


def test_set_outranks_a_config_file_which_outranks_the_experiment():
    config = compose(
        experiment="fsdd", ltc={"target": "site", "hidden_size": 8}, set="ltc.hidden_size=64 seed=3"
    )
    assert (config.ltc.target, config.ltc.hidden_size, config.seed) == ("site", 64, 3)
    assert not config.media.clean


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_every_experiment_composes_and_its_saved_config_gives_it_back(experiment):
    config = compose(experiment=experiment)
    saved = yaml.safe_load(yaml.safe_dump(config.model_dump(mode="json")))
    assert expand_study(compose(**saved)) == expand_study(config)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"recording": "x"}, "key 'recording'. Did you mean 'recordings'"),
        ({"set": "ltc.hiden_size=3"}, "Did you mean 'ltc.hidden_size'"),
        ({"set": "lct.hidden_size=3"}, "Did you mean 'ltc.hidden_size'"),
        ({"k_max": 3}, "Did you mean 'sweep.k_max'"),
        ({"set": "sweep.k_max=many"}, "'sweep.k_max' can't be 'many'"),
        ({"set": "media.max_windows=0"}, "'media.max_windows' can't be 0"),
        ({"set": "seed"}, "KEY=VALUE"),
        ({"set": "seed=[1"}, "Check 'set'"),
        ({"experiment": "demo_nul"}, "Did you mean 'demo_null'"),
        ({"ava": str(FOLDER) + "x"}, f"'ava'.* does not exist. Did you mean '{FOLDER}'"),
        ({"name": "../up"}, "'name' can't be"),
        ({"name": 202401}, "'name' can't be 202401.*quotes"),
        ({"grid": {"media.clean": [True, False]}}, "share their media"),
        ({"grid": {"ltc.hidden_size": 4}}, "give a list"),
        ({"grid": {"ltc.hiden_size": [4]}}, "Did you mean 'ltc.hidden_size'"),
    ],
)
def test_a_bad_config_is_refused_with_its_key(given, message):
    with pytest.raises(InputError, match=message):
        expand_study(compose(**given))


@given(st.from_regex(r"[0-9][0-9_.e]{0,6}[0-9]", fullmatch=True))
def test_a_name_that_looks_like_a_number_is_kept(name):
    assert compose(f"name={name}", name=0).run_name == name


def test_default_names(tmp_path):
    (tmp_path / "my {study}").mkdir()
    assert compose().run_name == "demo"
    assert compose(experiment="demo_null").run_name == "demo_null"
    assert compose(experiment="k_selection").run_name == "k_selection"
    assert (
        compose(recordings=tmp_path / "my {study}", experiment="paper").run_name
        == "my_study__paper"
    )


def test_a_study_is_every_combination():
    variants = expand_study(compose(seeds=[0, 1], set="grid.ltc.hidden_size=[8,16]"))
    found = [(v.config.ltc.hidden_size, v.config.seed) for v in variants.values()]
    assert found == [(8, 0), (8, 1), (16, 0), (16, 1)]
    assert next(iter(variants)) == "variants/ltc.hidden_size-8,seed-0/"


def test_settings_that_could_name_someone_are_not_shared():
    assert shareable("asd.models", ("sync", "correlator")) == "asd.models=[sync,correlator]"
    for key, value in [("name", "ann"), ("au.template", Path("ann")), ("x.y", "/home/ann")]:
        assert "ann" not in shareable(key, value)


def test_digests_follow_content_and_are_taken_once(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    (folder / "a").mkdir(parents=True)
    (folder / "a/small").write_bytes(b"1")
    (folder / "large").write_bytes(bytes(2 << 20))

    def digest():
        digests = FileDigests(tmp_path / "cache.json")
        value = digests.folder(folder)
        digests.save()
        return value

    first = digest()
    (folder / "large").touch()
    assert digest() == first
    (folder / "a/small").write_bytes(b"2")
    second = digest()
    (folder / "a/small").rename(folder / "a/other")
    third = digest()
    assert len({first, second, third}) == 3
    monkeypatch.delattr("facevoice.pipeline.file_digests.file_digest")
    assert digest() == third
