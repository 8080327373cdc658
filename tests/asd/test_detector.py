import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from facevoice.asd.detector import SHIPPED, THRESHOLD, load_detector
from facevoice.asd.settings import CHECKPOINT_KIND
from facevoice.errors import InputError
from facevoice.face.crops import grey_crop
from facevoice.face.tracker import FaceTracker
from facevoice.io.checkpoints import save_checkpoint
from facevoice.io.face_models import fetch_face_models
from facevoice.io.sound_models import SPEECH_ENCODER
from facevoice.media.decode import Recording
from facevoice.voice.ranges import speech_mask
from facevoice.voice.speech import speech_segments
from fixtures.released import sample_track, write_sync_checkpoint

load = cache(load_detector)


def random_track(rate, seconds, seed):
    rng = np.random.default_rng(seed)
    times = 100 + np.arange(round(rate * seconds)) / rate
    face = np.random.default_rng(0).uniform(0, 100, (68, 2))
    audio = rng.normal(size=16000 * seconds) * rng.uniform(0, 0.2, seconds * 10).repeat(1600)
    return times, face + rng.normal(size=(len(times), 68, 2)), audio.astype(np.float32)


@given(
    st.sampled_from(["sync", "correlator"]),
    st.sampled_from([25, 30000 / 1001, 60]),
    st.floats(0.2, 1),
    st.floats(1.5, 2.5),
)
def test_no_score_looks_further_ahead_than_it_is_told(model, rate, look_ahead, moment):
    times, landmarks, audio = random_track(rate, 4, seed=0)
    _, later_landmarks, later_audio = random_track(rate, 4, seed=1)
    past, heard = times <= 100 + moment, int(moment * 16000) + 1
    later_landmarks[past], later_audio[:heard] = landmarks[past], audio[:heard]
    first, second = (
        load(model, look_ahead).score(times, *streams, audio_start=100)
        for streams in ((landmarks, audio), (later_landmarks, later_audio))
    )
    settled = times <= 100 + moment - look_ahead
    np.testing.assert_allclose(first[settled], second[settled], atol=1e-5)
    assert abs(first - second).max() > 1e-4


@pytest.mark.parametrize("model", ["sync", "correlator"])
@pytest.mark.parametrize("frames", [0, 1, 2, 50])
@pytest.mark.parametrize("samples", [0, 10, 64000])
def test_streams_of_any_length_give_a_score_a_frame(model, frames, samples):
    times, landmarks, audio = random_track(25, 4, seed=0)
    landmarks[1::7] = np.nan
    scores = load(model).score(times[:frames], landmarks[:frames], audio[:samples], audio_start=100)
    assert scores.shape == (frames,) and ((scores >= 0) & (scores <= 1)).all()
    assert samples > 10 or (scores < THRESHOLD).all()


def test_the_shipped_model_listens_to_a_person_it_was_not_fitted_on(shared_data):
    tracker, clips = FaceTracker(fetch_face_models()), []
    for path in sorted((shared_data / "grid" / "s2").glob("*.mpg"))[-4:]:
        tracker.reset()
        with Recording(path) as recording:
            audio, frames = recording.audio(), list(recording.frames())
        faces = [(time, rgb, tracker.update(rgb, time)[0]) for time, rgb in frames]
        rows = [(t, face.landmarks, face.box, grey_crop(rgb, face.box)) for t, rgb, face in faces]
        clips.append((*map(np.array, zip(*rows, strict=True)), audio))

    def marked(shift, gain=1):
        found = []
        for number, (times, landmarks, boxes, crops, _) in enumerate(clips):
            audio = clips[number - shift][-1]
            scores = load().score(times, landmarks, gain * audio, boxes=boxes, crops=crops)
            found += list(scores[speech_mask(speech_segments(audio), times)] >= THRESHOLD)
        return np.mean(found)

    assert min(marked(0), marked(0, gain=0.05)) >= 0.85 and marked(2) < 0.1 and marked(0, 0) == 0


def test_the_shipped_model_is_small_and_needs_no_torch():
    assert (SHIPPED / "sync.safetensors").stat().st_size < 2_000_000
    SPEECH_ENCODER.fetch()
    code = (
        "import sys, numpy as np, facevoice.asd.detector as d;"
        "d.load_detector().score([0], np.ones((1, 68, 2)), np.ones(999)); print(*sys.modules)"
    )
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize("size", ["small", "large"])
def test_weights_that_do_not_fit_are_refused(tmp_path, size):
    metadata = load().metadata | {"size": size}
    save_checkpoint(tmp_path / "m", torch.nn.Linear(1, 1), CHECKPOINT_KIND, metadata)
    with pytest.raises(InputError, match="train it anew"):
        load_detector(tmp_path / "m")


@pytest.mark.parametrize("size", ["small", "large"])
def test_a_checkpoint_of_the_first_release_gives_the_scores_that_it_gave_then(tmp_path, size):
    released = json.loads(Path(__file__).with_name("released_sync.json").read_text())[size]
    write_sync_checkpoint(tmp_path / "old", size, released["shapes"])
    times, landmarks, audio, boxes, crops = sample_track()
    for look_ahead in (None, 0.2):
        detector = load_detector(tmp_path / "old", look_ahead)
        scores = detector.score(times, landmarks, audio, boxes=boxes, crops=crops)
        np.testing.assert_allclose(scores[::10], released["scores"][str(look_ahead)], atol=1e-5)
