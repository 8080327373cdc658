import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevoice.asd import streaming
from facevoice.asd.detector import load_detector
from facevoice.demo.au_tables import planted_effects, planted_neutral
from facevoice.detect.subtitles import Cue, as_srt, as_webvtt, split_cue
from facevoice.face.crops import grey_crop
from facevoice.face.tracker import Face
from facevoice.speakers.frames import Frame, SeenFace
from facevoice.speakers.speech_gate import SpeechGate
from facevoice.speakers.stream import SpeakerStream
from facevoice.speakers.turns import Turn, TurnTaker, as_rttm
from facevoice.speakers.utterances import find_utterances
from facevoice.voice.ranges import speech_mask
from facevoice.voice.speech import speech_segments
from fixtures import who_speaks
from fixtures.conversations import PARTICIPANTS
from fixtures.ordinary import wild_clips
from fixtures.stream_rates import lone_speakers

PICTURE = np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)
BOX = np.array([30.0, 30, 170, 170])


def opening(time):
    return np.clip(np.sin(9 * time) + np.sin(23 * time), 0, None)


def landmarks(time):
    return (planted_neutral() + opening(time) * planted_effects()[17]).reshape(2, 68).T + 70


def envelope(seconds):
    return 0.1 * (opening(np.arange(seconds * 16_000) / 16_000) + 0.05)


def sound(seconds):
    noise = np.random.default_rng(0).normal(size=seconds * 16_000)
    return (noise * envelope(seconds)).astype(np.float32)


class OneFace:
    """Stands in for the tracker: a face that talks, under a new number every so often."""

    def __init__(self, lifetime=np.inf):
        self.lifetime = lifetime

    def reset(self):
        pass

    def update(self, rgb, time):
        return [Face(int(time // self.lifetime), BOX, landmarks(time))]


def feed(stream, audio, first=0, rate=25):
    for index in range(round(len(audio) / 16_000 * rate)):
        stream.hear(audio[index * 16_000 // rate : (index + 1) * 16_000 // rate])
        stream.see(PICTURE, first + index / rate)
        yield from ((frame, stream.seen) for frame in stream.release())


@settings(max_examples=6)
@given(
    model=st.sampled_from(["sync", "correlator"]),
    look_ahead=st.sampled_from([0.2, 0.5, 1.0]),
    batch=st.floats(0, 3),
)
def test_streaming_gives_the_scores_of_the_whole_track(model, look_ahead, batch):
    detector, audio, times = load_detector(model, look_ahead), sound(9), np.arange(225) / 25
    stream = SpeakerStream(detector, OneFace(), batch)
    released = list(feed(stream, audio))
    frames = [frame for frame, _ in released] + stream.release(last=True)
    whole = detector.score(
        times,
        np.array([landmarks(time) for time in times]),
        audio,
        boxes=np.tile(BOX, (225, 1)),
        crops=np.tile(grey_crop(PICTURE, BOX), (225, 1, 1)),
    )
    assert [frame.time for frame in frames] == times.tolist()
    np.testing.assert_allclose([frame.faces[0].score for frame in frames], whole, atol=1e-3)
    waits = [seen - frame.time for frame, seen in released]
    assert look_ahead - 1e-6 <= min(waits) <= max(waits) <= look_ahead + batch + 0.041


@pytest.mark.parametrize(("look_ahead", "start"), [(1.0, 0.5), (0.2, 0.25)])
def test_a_mark_lasts_down_to_half_the_score_that_starts_it(look_ahead, start, monkeypatch):
    monkeypatch.setattr(SpeechGate, "is_open", lambda *_: True)
    scores = start * np.array([0.8, 1.2, 0.6, 0.5, 0.4, 0.8, 1])
    detector = SimpleNamespace(
        look_ahead=look_ahead, scorer=SimpleNamespace(pixels=()), score_face=lambda *_: scores
    )
    stream = SpeakerStream(detector, OneFace(), batch=1)
    assert not list(feed(stream, sound(1)[: 7 * 640]))
    assert [frame.faces[0].speaking for frame in stream.release(last=True)] == [0, 1, 1, 1, 0, 0, 1]


def test_a_face_that_comes_later_scores_alike_in_any_batch():
    class TwoFaces(OneFace):
        def update(self, rgb, time):
            # Before the first has told a lag, which it does later in a batch.
            late = [Face(1, BOX, landmarks(time + 0.5))] if time > 0.13 else []
            return super().update(rgb, time) + late

    def scores(batch):
        stream = SpeakerStream(load_detector(None, 0.2), TwoFaces(), batch)
        frames = [frame for frame, _ in feed(stream, sound(8), rate=20)] + stream.release(last=True)
        return [face.score for frame in frames for face in frame.faces]

    np.testing.assert_allclose(scores(0), scores(0.9), atol=1e-3)


@given(st.lists(st.floats(-8, 8), min_size=2, max_size=2))
def test_two_faces_are_weighed_as_the_four_cases_of_who_speaks(logits):
    one, other = np.exp(logits)
    nobody, both = 1, streaming._OVERLAP * one * other
    odds = [(one + both) / (nobody + other), (other + both) / (nobody + one)]
    np.testing.assert_allclose(streaming.among_faces(np.array(logits)), np.log(odds), atol=1e-9)
    assert streaming.among_faces(np.array(logits[:1])) == logits[0]


@settings(max_examples=8)
@given(gain=st.sampled_from([0.01, 1]), piece=st.integers(100, 20_000))
def test_the_gate_opens_for_speech_of_any_loudness_and_not_for_noise(drawn_talk, gain, piece):
    speech = drawn_talk[1]
    noise = np.random.default_rng(0).normal(0, speech.std(), 32_000)
    audio, gate = gain * np.concatenate([noise, speech, 0 * noise]), SpeechGate()
    for start in range(0, len(audio), piece):
        gate.hear(audio[start : start + piece])
    times = np.arange(300) / 25
    is_open = np.array([gate.is_open(time) for time in times])
    assert is_open[speech_mask(speech_segments(speech), times - 2)].mean() > 0.9
    assert not is_open[(times < 1.8) | (times > 10.3)].any()


@pytest.mark.parametrize("model", ["sync", "correlator"])
def test_lips_that_move_with_beeps_are_not_marked(model):
    stream = SpeakerStream(load_detector(model, 0.2), OneFace(), batch=1)
    beeps = np.sin(np.arange(64_000) / 5) * envelope(4)
    faces = [frame.faces[0] for frame, _ in feed(stream, beeps)]
    assert len(faces) > 50 and not any(face.speaking for face in faces)
    assert model == "sync" or faces[-1].score > 0.9


def test_memory_stays_flat_and_frames_are_scored_when_the_picture_stops():
    stream = SpeakerStream(load_detector("correlator"), OneFace(lifetime=3), batch=1)
    sizes = []
    for first in range(0, 120, 12):
        list(feed(stream, sound(12), first, rate=10))
        sizes.append(len(pickle.dumps(stream)))
    assert max(sizes) < 1.2 * sizes[0]
    stream.hear(sound(5))
    assert stream.release()[-1].time == pytest.approx(119.9)


def test_turns_bridge_pauses_and_drop_flickers():
    taken = TurnTaker()
    for index, marks in enumerate(
        ["10", "10", "00", "11", "10", "00", "00", "00", "01", "01", "01"]
    ):
        faces = [SeenFace(track, BOX, speaking=mark == "1") for track, mark in enumerate(marks)]
        taken.add(Frame(index / 10, faces))
    assert as_rttm(taken.turns(), "my talk").splitlines() == [
        "SPEAKER my_talk 1 0.000 0.500 <NA> <NA> track0 <NA> <NA>",
        "SPEAKER my_talk 1 0.800 0.300 <NA> <NA> track1 <NA> <NA>",
    ]


def test_speech_is_cut_where_it_changes_hands():
    turns = [Turn(0, 2, 0), Turn(1, 1.3, 1), Turn(2.2, 4, 1), Turn(4.3, 5, 1), Turn(7, 7.3, 0)]
    found = find_utterances(np.array([[0, 4], [4.3, 5], [6, 8]]), turns)
    assert [utterance.track for utterance in found] == [0, 1, None]
    edges = [(utterance.start, utterance.end) for utterance in found]
    np.testing.assert_allclose(edges, [(0, 2.1), (2.1, 5), (6, 8)], atol=0.05)


@given(
    st.lists(st.floats(0.1, 40), min_size=2, max_size=8),
    st.lists(st.tuples(st.floats(0, 90), st.floats(0.2, 20), st.integers(0, 2)), max_size=8),
)
def test_utterances_cover_the_speech_in_order_and_fit_whisper(lengths, spans):
    speech = np.cumsum(lengths)[: len(lengths) // 2 * 2].reshape(-1, 2)
    found = find_utterances(speech, [Turn(at, at + length, who) for at, length, who in spans])
    edges = np.array([(utterance.start, utterance.end) for utterance in found])
    assert (np.diff(edges.ravel()) >= -1e-9).all()
    assert np.diff(edges).max() <= 25 + 1e-9
    for time in np.linspace(*speech.T, 9).ravel():
        assert ((edges[:, 0] - 1e-6 <= time) & (time <= edges[:, 1] + 1e-6)).any()


def test_cues_are_short_and_their_words_stay_text():
    cues = list(split_cue(Turn(10, 20, 3), "word " * 40))
    assert [cue.text.count("\n") for cue in cues] == [1, 1, 0]
    assert (cues[0].start, cues[-1].end) == (10, 20)
    assert not list(split_cue(Turn(0, 1, 3), " "))
    cue = Cue(3599.9996, 3661.5, None, "<b> & -->")
    assert as_webvtt([cue]) == (
        "WEBVTT\n\n01:00:00.000 --> 01:01:01.500\n"
        "<v Off-screen>[Off-screen] &lt;b&gt; &amp; --&gt;\n"
    )
    assert as_srt([cue]).startswith("1\n01:00:00,000 --> 01:01:01,500\n[Off-screen] ")
    assert "<b>" not in as_srt([cue])


def test_a_stream_marks_ordinary_speakers_in_time_and_few_listeners(shared_data):
    speech, silence, delays = lone_speakers(wild_clips("design"), 0.2)
    assert speech >= 0.85 and silence < 0.2
    assert np.mean(delays + 0.2 <= 0.4 + 1e-6) >= 0.9
    rows = who_speaks.conversation_rows(PARTICIPANTS["reporting"], "--look-ahead", "0.2")
    assert who_speaks.rates(rows)[2] <= 0.12
