from operator import attrgetter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from facevoice.errors import InputError
from facevoice.pipeline.compose import compose_config
from facevoice.pipeline.file_digests import FileDigests
from facevoice.pipeline.plan import make_plan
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
        ({"set": "ltc.target='age"}, "not closed"),
        ({"set": "ltc.models=ltc,gru"}, r"A list is written \[a,b\]"),
        ({"person_pattern": "(["}, "'person_pattern' can't be .*regular expression"),
        ({"person_pattern": "x", "person_level": 2}, "Leave one of them out"),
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


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("asd.store=~/tracks", Path.home() / "tracks"),
        ("asd.store='~/my tracks'", Path.home() / "my tracks"),
        (r"asd.store=my\ tracks", Path("my tracks")),
        ("asd.store=runs/epoch=9.ckpt", Path("runs/epoch=9.ckpt")),
        ("asd.store=Müller/O'Brien(2).ckpt", Path("Müller/O'Brien(2).ckpt")),
        ("ltc.target=âge", "âge"),
        ("ltc.target='2024'", "2024"),
        ("'ltc.target=age group'", "age group"),
        ('agreement.strata="sex,site"', "sex,site"),
        ("agreement.strata=sex,site", "sex,site"),
        ("agreement.strata=[âge, 'a, b',age group]", ["âge", "a, b", "age group"]),
        ("agreement.strata='[sex, site]'", ["sex", "site"]),
        ("agreement.strata=null", None),
        ("ltc.learning_rate=1e-3", 0.001),
        ("+ltc.hidden_size='8'", 8),
        (r"person_pattern=^(\d{4})_", r"^(\d{4})_"),
        ("person_pattern=[0-9]+", "[0-9]+"),
    ],
)
def test_values_as_people_type_them(word, value):
    config = compose(f"set=seed=3 {word} name=x")
    key = word.strip("'+").partition("=")[0]
    assert (attrgetter(key)(config), config.seed, config.name) == (value, 3, "x")


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"], exclude_characters='"$')))
def test_any_quoted_text_is_kept(text):
    assert compose(set=f'agreement.strata="x{text}"').agreement.strata == f"x{text}"


def test_keys_and_paths_are_taken_as_they_are(tmp_path):
    (folder := tmp_path / "${home}").mkdir()
    config = compose(recordings=str(folder), set="au.datasets.Müller+.scale=4")
    assert (config.recordings, config.au.datasets["Müller+"].scale) == (folder, 4)


@pytest.mark.parametrize("key", ["agreement.strata", "relations.covariates"])
def test_columns_are_checked_before_any_work(tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").touch()
    (tmp_path / "s.csv").write_text("file,person,Sex,site\na.wav,ann,f,north")
    assert make_plan(compose(recordings="s.csv", set=f"{key}='sex, Site'")).shards
    with pytest.raises(InputError, match=f"'{key}'.* no column 'age'"):
        make_plan(compose(recordings="s.csv", set=f"{key}=sex,age"))


def test_what_a_sheet_tells_cleaning_reruns_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").touch()

    def digest(person="ann", keep="face", onset=0):
        (tmp_path / "t.rttm").write_text(f"SPEAKER a 1 {onset} 1 <NA> <NA> A <NA> <NA>")
        (tmp_path / "s.csv").write_text(f"file,person,keep,speech\na.wav,{person},{keep},t.rttm:A")
        return make_plan(compose(recordings="s.csv", shards=1)).digests["0"]

    assert digest() == digest(person="bob")
    assert len({digest(), digest(keep="both"), digest(onset=10)}) == 3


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
    monkeypatch.delattr("facevoice.pipeline.file_digests.sha256_of")
    assert digest() == third
