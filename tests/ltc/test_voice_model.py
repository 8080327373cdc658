"""A saved model treats a file as the pipeline did. The voices are synthetic."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from safetensors.numpy import save_file

from facevoice import InputError, load_voice_model
from facevoice.cleaning.settings import MediaSettings
from facevoice.corpus.entries import Entry, Selection
from facevoice.corpus.features import voice_features
from facevoice.demo.people import make_person
from facevoice.demo.speech import add_speech, plan_speech, room_noise
from facevoice.io.parquet import MFCC_COLUMNS, DatasetWriter, write_table
from facevoice.ltc.sequences import MfccSequences
from facevoice.ltc.settings import LtcSettings
from facevoice.media.decode import Recording
from facevoice.steps import train_ltc
from facevoice.voice.settings import SAMPLE_RATE, FeatureSettings, MfccSettings
from fixtures.cluster_corpus import write_any_band
from fixtures.interviews import make_cleaner
from fixtures.recordings import write_recording

FEATURES = FeatureSettings(high_hz=3800)
MEDIA = {
    "cleaned": MediaSettings(window_seconds=2, max_windows=3, trim_db=20, min_speech_seconds=0.8),
    "ready_cut": MediaSettings(window_seconds=3, clean=False),
}


def talk(group, rng, turns=((2.5, 6), (8, 13)), seconds=14):
    """Speech after a silence and around a pause, for more windows than are taken."""
    audio, voice = room_noise(seconds, rng), make_person(0, group, rng).voice
    for start, end in turns:
        add_speech(audio, plan_speech(start, end, rng), voice, rng)
    return audio * rng.uniform(0.05, 0.8)


def write_features(paths, media, folder):
    kinds = {"clip": pa.string(), "window": pa.int32(), "speech": pa.bool_()}
    schema = pa.schema(kinds | dict.fromkeys(MFCC_COLUMNS, pa.float32()))
    clean = make_cleaner(media)
    with DatasetWriter(folder, schema) as writer:
        for path in paths:
            clip = clean(Entry(path.name, path, "someone", Selection()))
            frames = voice_features(clip, MfccSettings(**FEATURES.model_dump()))
            keys = [[path.name] * len(frames["window"]), frames["window"], frames["speech"]]
            writer.add([*map(pa.array, keys), *frames["mfcc"].copy()])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """For each of MEDIA, a folder with the recordings, their features and the branch's output."""
    root, rng = tmp_path_factory.mktemp("voices"), np.random.default_rng(0)
    groups = [0, 1] * 3
    paths = [
        write_recording(root / f"{number}.wav", None, talk(group, rng))
        for number, group in enumerate(groups)
    ]
    names = [path.name for path in paths]
    sheet = {"clip": names, "file": names, "person": names, "group": list(map(str, groups))}
    sheet["split"] = ["train", "train", "val", "val", "test", "test"]
    write_table(pa.table(sheet), root / "sheet.parquet")
    for name, media in MEDIA.items():
        (root / name).mkdir()
        write_features(paths, media, root / name / "mfcc")
        train_ltc.run(
            mfcc=root / name / "mfcc",
            **write_any_band(root, names, FEATURES),
            sheet=root / "sheet.parquet",
            sweep=[],
            out=root / name / "ltc",
            settings=LtcSettings(target="group", hidden_size=8, max_epochs=2),
            media=media,
            features=FEATURES,
            seed=0,
            scratch=root / name,
        )
    return root


@pytest.mark.parametrize(("media", "count"), [("cleaned", 3), ("ready_cut", 5)])
def test_a_file_gets_the_windows_and_scores_that_the_pipeline_gave_it(results, media, count):
    folder = results / media
    model = load_voice_model(folder / "ltc" / "ltc.safetensors")
    predictions = pd.read_csv(folder / "ltc" / "predictions.csv")
    assert len(predictions) == 2
    for row in predictions.itertuples():
        with Recording(results / row.file) as recording:
            audio = recording.audio()
        stored = MfccSequences(folder / "mfcc", [row.clip], folder / "frames")
        sequences = model.sequences(audio, SAMPLE_RATE)
        assert len(sequences) == len(stored.lengths) == count
        for index, frames in enumerate(sequences):
            np.testing.assert_array_equal(frames, stored.take(np.array([index])).x[0])
        expected = {"0": row.p_0, "1": row.p_1}
        assert model.probabilities(audio, SAMPLE_RATE) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("gain", [1e-9, 1e30])
def test_no_level_is_too_low_or_too_high(results, gain):
    model = load_voice_model(results / "cleaned" / "ltc" / "ltc.safetensors")
    audio = talk(0, np.random.default_rng(1))
    expected = model.probabilities(audio, SAMPLE_RATE)
    assert model.probabilities(audio * gain, SAMPLE_RATE) == pytest.approx(expected, abs=1e-4)


def test_audio_that_the_pipeline_would_drop_gets_no_label(results):
    model = load_voice_model(results / "cleaned" / "ltc" / "ltc.safetensors")
    rng = np.random.default_rng(0)
    refused = [
        (np.zeros(0), "empty"),
        (np.zeros(8000, np.int16), "silent"),
        (rng.normal(size=16000), "No speech"),
        (talk(0, rng, turns=[(0.5, 1.2)], seconds=2), "too little"),
    ]
    for audio, cause in refused:
        with pytest.raises(InputError, match=cause):
            model.predict(audio, SAMPLE_RATE)


def write_released_checkpoint(path, speech_only):
    """A model as release 0.1.0 stored it, with seeded weights."""
    shapes = {"mean": [39], "scale": [39], "classifier.encoder.weight": [44, 8]}
    shapes |= {"classifier.encoder.raw_tau": [4]}
    shapes |= {"classifier.head.weight": [2, 4], "classifier.head.bias": [2]}
    rng = np.random.RandomState(0)  # Its numbers stay the same in every NumPy.
    weights = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    weights["scale"] += 10
    network = {"model": "ltc", "input_size": 39, "num_classes": 2, "hidden_size": 4}
    network |= {"unfolds": 1, "bounded": True, "readout": "mean"}
    features = {"mel_filters": 40, "low_hz": 20.0, "high_hz": 3800.0, "pre_emphasis": 0.97}
    listening = {"features": features, "speech_only": speech_only, "window_seconds": 2.0}
    metadata = {"networks": [network], "classes": ["a", "b"], "listening": listening}
    header = {"facevoice_format": 1, "kind": "ltc", "metadata": metadata}
    arrays = {f"networks.0.{name}": value.astype(np.float32) for name, value in weights.items()}
    save_file(arrays, path, {"facevoice": json.dumps(header)})
    return path


def test_a_released_checkpoint_gives_the_released_scores(tmp_path):
    model = load_voice_model(write_released_checkpoint(tmp_path / "old", speech_only=False))
    audio = np.random.RandomState(1).standard_normal(80_000) * np.linspace(0.1, 1, 80_000)
    assert model.probabilities(audio, SAMPLE_RATE)["a"] == pytest.approx(0.578081, abs=1e-5)


def test_a_released_checkpoint_cuts_as_its_release_cleaned(tmp_path):
    model = load_voice_model(write_released_checkpoint(tmp_path / "old", speech_only=True))
    expected = {"clean": True, "window_seconds": 2, "max_windows": 12, "trim_db": 30}
    assert model.preprocessing.windows.model_dump() == expected | {"min_speech_seconds": 0.5}
    assert model.preprocessing.features == FEATURES
    model.save(tmp_path / "new")
    assert load_voice_model(tmp_path / "new").preprocessing == model.preprocessing
