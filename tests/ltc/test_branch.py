"""The step, on planted voices: each class hums at its own pitch."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from facevoice import load_voice_model, mfcc
from facevoice.cleaning.settings import MediaSettings
from facevoice.demo import sinusoids
from facevoice.io.parquet import MFCC_COLUMNS, DatasetWriter, write_table
from facevoice.ltc import task
from facevoice.ltc.settings import LtcSettings
from facevoice.report import ltc
from facevoice.report.section import read_result
from facevoice.steps import irregular_sampling, render_ltc, render_sinusoids, train_ltc
from facevoice.voice.settings import FeatureSettings
from fixtures.cluster_corpus import run_step, write_any_band
from tests.report.reading import unsupported

PITCH = {"low": 200, "mid": 700, "=high": 2000}
QUICK = {"hidden_size": 12, "max_epochs": 8, "learning_rate": 0.03, "batch_size": 8, "folds": 2}


def hum(pitch, rng, rate=16000):
    time = np.arange(int(rate * rng.uniform(0.2, 0.4))) / rate
    return np.sin(2 * np.pi * pitch * time) + rng.normal(0, 0.1, len(time))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpus"), np.random.default_rng(0)
    people = np.arange(24).repeat(2)
    sheet = pd.DataFrame({"clip": [f"clip{i:02}" for i in range(48)]}).assign(
        file=lambda rows: rows["clip"],
        person=[f"name{person}" for person in people],
        split=pd.array([None] * 48, "str"),
        voice=np.take(list(PITCH), people % 3),
        noise=np.take(["a", "b"], rng.permutation(24)[people] % 2),
    )
    write_table(pa.Table.from_pandas(sheet), folder / "sheet.parquet")
    kinds = {"clip": pa.string(), "window": pa.int32(), "speech": pa.bool_()}
    schema = pa.schema(kinds | dict.fromkeys(MFCC_COLUMNS, pa.float32()))
    with DatasetWriter(folder / "mfcc", schema) as writer:
        for row in sheet.itertuples():
            frames = mfcc(hum(PITCH[row.voice], rng), 16000)
            place = np.arange(len(frames))
            frames[place < 2] = np.nan  # Not speech, so never to be read.
            keys = [[row.clip] * len(frames), (place > 12).astype("int32"), place >= 2]
            writer.add([*map(pa.array, keys), *frames.T.copy()])
    (folder / "sweep").mkdir()
    clusters = sheet[["person"]].assign(face_cluster=people % 3).drop_duplicates()
    clusters.to_parquet(folder / "sweep" / "people.parquet")
    return folder


def run(corpus, folder, sweep="sweep", **settings):
    (folder / "scratch").mkdir(parents=True, exist_ok=True)
    run_step(
        train_ltc,
        render_ltc,
        {},
        mfcc=corpus / "mfcc",
        **write_any_band(folder, [f"clip{i:02}" for i in range(48)], FeatureSettings()),
        sheet=corpus / "sheet.parquet",
        sweep=[corpus / sweep],
        out=folder / "ltc",
        settings=LtcSettings(**QUICK | settings),
        media=MediaSettings(clean=False),
        features=FeatureSettings(),
        seed=0,
        scratch=folder / "scratch",
    )
    return read_result(folder / "ltc")


@pytest.fixture(scope="module")
def trained(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    run(corpus, folder, target="voice", models=["ltc", "gru"])
    return folder / "ltc"


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(ltc, "_add_figures", lambda *_: None)


def test_both_models_find_the_planted_classes(trained):
    result, predictions = read_result(trained), pd.read_csv(trained / "predictions.csv")
    assert (result["n_test"], result["chance"]) == (48, 1 / 3)
    for model, rows in predictions.groupby("model"):
        assert (
            result["models"][model]["accuracy"] == np.mean(rows["true"] == rows["predicted"]) > 0.9
        )
    assert "That is above chance" in result["report"]["findings"][0]
    assert "'=high" in set(predictions["true"])
    assert "name1" not in (trained / "result.json").read_text()


@pytest.mark.parametrize("model", ["ltc", "gru"])
def test_a_saved_model_labels_new_audio_at_any_rate_and_level(trained, model):
    model, rng = load_voice_model(trained / f"{model}.safetensors"), np.random.default_rng(1)
    for name, pitch in PITCH.items():
        assert model.predict(hum(pitch, rng) / 500, 16000) == name
        assert model.predict((hum(pitch, rng, 22050) * 9000).astype("int16"), 22050) == name
    assert sum(model.probabilities(rng.normal(size=200_000), 16000).values()) == pytest.approx(1)


def test_an_interrupted_branch_resumes_to_the_same_bytes(corpus, trained, tmp_path, monkeypatch):
    steps_left, loss = list(range(20)), task.Labelling.loss
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(task.Labelling, "loss", lambda *given: (steps_left.pop(), loss(*given))[1])
        run(corpus, tmp_path, target="voice", models=["ltc", "gru"])
    run(corpus, tmp_path, target="voice", models=["ltc", "gru"])
    for path in set(trained.iterdir()) - {trained / "timings.json"}:
        assert (tmp_path / "ltc" / path.name).read_bytes() == path.read_bytes(), path.name


def test_scaling_comes_from_the_training_people_alone(corpus, tmp_path, no_figures, monkeypatch):
    tasks, fit = [], task.fit
    monkeypatch.setattr(task, "fit", lambda *a, **k: tasks.append(a[1]) or fit(*a, **k))
    assert run(corpus, tmp_path)["accuracy"] > 0.9
    frames = pd.read_parquet(corpus / "mfcc").query("speech")
    model = load_voice_model(tmp_path / "ltc" / "ltc.safetensors")
    for network, fold in zip(model.networks, tasks, strict=True):
        training = frames[frames["clip"].isin(fold.sequences.clips[fold.train])][MFCC_COLUMNS]
        np.testing.assert_allclose(network.mean, training.mean(), atol=1e-4)
        np.testing.assert_allclose(network.scale, training.std(ddof=0), rtol=1e-4)


def test_labels_from_the_sheet_are_in_nothing_that_the_page_holds(trained):
    key = pd.read_csv(trained / "classes.csv").set_index("shown")["class"]
    assert set(key) == {"low", "mid", "'=high"}
    assert set(pd.read_csv(trained / "confusion_ltc.csv")["true"]) == set(key.index)
    labels = {
        text for figure in read_result(trained)["report"]["figures"] for text in figure["labels"]
    }
    assert labels >= set(key.index) and not labels & set(PITCH)


def test_an_unrelated_target_reads_as_a_null_result(corpus, tmp_path, no_figures):
    assert "not clearly above" in run(corpus, tmp_path, target="noise")["report"]["findings"][0]


def test_without_face_clusters_the_branch_is_skipped(corpus, tmp_path):
    assert "ltc.target" in run(corpus, tmp_path, sweep="mfcc")["skipped"]


def test_sinusoids_have_their_labels_frequency():
    data = sinusoids.Sinusoids(50, np.random.default_rng(0))
    for (values, gaps), label in zip(data.take(np.arange(50)).x.mT, data.labels, strict=True):
        waves = np.exp(2j * np.pi * np.outer(sinusoids.FREQUENCIES, gaps.cumsum()))
        assert np.abs(waves @ values).argmax() == label


def test_the_worked_example_runs(tmp_path):
    settings = LtcSettings(**QUICK | {"models": ["ltc", "gru"], "max_epochs": 3, "batch_size": 64})
    run_step(
        irregular_sampling,
        render_sinusoids,
        {},
        out=tmp_path / "ltc",
        settings=settings,
        seed=0,
        scratch=tmp_path,
    )
    result = read_result(tmp_path / "ltc")
    assert result["n_test"] == 2000 and result["accuracy"] > result["chance"]
    assert result["models"]["gru"]["parameters"] >= result["parameters"]
    assert not unsupported(" ".join(result.pop("report")["findings"]), result)
