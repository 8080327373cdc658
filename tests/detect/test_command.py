import re
from fractions import Fraction

import av
import numpy as np
import pandas as pd
import pytest

from facevoice.cli import main
from facevoice.media.decode import Recording
from fixtures.grid_scenes import in_turn, read_clip, side_by_side, write_video
from fixtures.ordinary import delayed


def detect(video, out, *options):
    assert main(["detect", str(video), "--out", str(out), *map(str, options)]) == 0
    return pd.read_csv(out / "scores.csv")


def marked(scores, left, start, end):
    on_side = (scores["x1"] < 0.5) == left
    return scores.loc[on_side & scores["time"].between(start, end), "speaking"].mean()


def assert_in_turn(scores):
    assert min(marked(scores, True, 0.6, 1.9), marked(scores, False, 3.6, 4.9)) > 0.8
    assert max(marked(scores, False, 0, 2.9), marked(scores, True, 3, 6)) < 0.1


def test_two_people_in_turn(dialogue, tmp_path):
    scores = detect(dialogue, tmp_path)
    assert list(scores) == ["time", "track", "x1", "y1", "x2", "y2", "score", "speaking"]
    assert scores.groupby("track").size().tolist() == [150, 150]
    assert_in_turn(scores)
    turns = [line.split() for line in (tmp_path / "speakers.rttm").read_text().splitlines()]
    assert [(turn[1], turn[7]) for turn in turns] == [("a_talk", "track0"), ("a_talk", "track1")]
    assert [float(turn[3]) for turn in turns] == pytest.approx([0.5, 3.55], abs=0.25)
    written = {"scores.csv", "lags.csv", "annotated.mp4", "timeline.png"}
    written |= {"speakers.csv", "speakers.rttm", "turns.TextGrid", "turns.eaf"}
    assert {path.name for path in tmp_path.glob("[!.]*")} == written
    with Recording(tmp_path / "annotated.mp4") as video:
        frames = np.array([rgb for _, rgb in video.frames()], int)
    green = (np.abs(frames - (0, 200, 140)).max(axis=3) < 25).sum(axis=1)
    assert len(frames) == 150
    assert green[30, :360].sum() > 1000 > 10 * green[30, 360:].sum()
    assert green[105, 360:].sum() > 1000 > 10 * green[105, :360].sum()


@pytest.mark.parametrize("rate", [15, 29.97, 60])
def test_any_frame_rate(two_people, tmp_path, rate):
    video = write_video(tmp_path / "video.mp4", *in_turn(*two_people), rate=rate)
    scores = detect(video, tmp_path / "out", "--no-video")
    assert len(scores) == 2 * round(6 * rate)
    assert_in_turn(scores)


@pytest.mark.parametrize("lag", [0.2, -0.12, 0.6, -0.7])
def test_the_lag_is_found_reported_and_allowed_for(drawn_talk, tmp_path, capsys, lag):
    frames, audio = drawn_talk
    in_step = detect(write_video(tmp_path / "a.mp4", frames, audio), tmp_path / "a", "--no-video")
    video = write_video(tmp_path / "b.mp4", frames, delayed(audio, lag))
    capsys.readouterr()
    scores = detect(video, tmp_path / "b", "--no-video")
    inside = scores["time"].between(1, 7)
    assert min(rows["speaking"][inside].mean() for rows in (in_step, scores)) > 0.95
    reported = re.search(r"the sound is (\d+) ms (late|early)", capsys.readouterr().out)
    assert int(reported[1]) == pytest.approx(1000 * abs(lag), abs=40)
    assert (reported[2] == "late") == (lag > 0)
    assert pd.read_csv(tmp_path / "b/lags.csv")["lag"].to_numpy() == pytest.approx(lag, abs=0.04)


def test_a_stream_finds_a_small_lag(drawn_talk, tmp_path, capsys):
    frames, audio = drawn_talk
    video = write_video(tmp_path / "a.mp4", frames, delayed(audio, 0.08))
    detect(video, tmp_path, "--no-video", "--look-ahead", 0.2)
    assert re.search(r"the sound is ([5-9]|1[01])0 ms late", capsys.readouterr().out)


def test_a_track_that_is_judged_in_pieces_scores_as_one(drawn_talk, tmp_path, monkeypatch):
    video = write_video(tmp_path / "a.mp4", *drawn_talk)
    whole = detect(video, tmp_path, "--no-video")
    monkeypatch.setattr("facevoice.speakers.scoring._LONGEST_PIECE", 3.0)
    monkeypatch.setattr("facevoice.speakers.whole_file._SOUND_STEPS", 70)
    pieces = detect(video, tmp_path, "--no-video")
    assert pieces["time"].equals(whole["time"])
    assert (pieces["speaking"] == whole["speaking"]).mean() > 0.97


def test_a_phones_video_keeps_its_sound_in_step(two_people, tmp_path):
    """Turned by metadata, at a varying rate, with stereo sound that starts late."""
    frames, audio = in_turn(*two_people)
    with av.open(tmp_path / "phone.mkv", "w") as file:
        picture = file.add_stream("libx264", 25, {"preset": "ultrafast"}, width=288, height=720)
        picture.set_display_rotation(90)
        sound = file.add_stream("flac", 16_000, layout="stereo")
        for index in [index for index in range(150) if index % 7 != 3]:
            frame = av.VideoFrame.from_ndarray(np.rot90(frames[index], -1).copy(), format="rgb24")
            frame.pts = 50 + index
            file.mux(picture.encode(frame))
        stereo = np.outer(np.float32([0.8, 0.2]), audio[4000:])
        block = av.AudioFrame.from_ndarray(stereo, format="fltp", layout="stereo")
        block.sample_rate, block.pts, block.time_base = 16_000, 36_000, Fraction(1, 16_000)
        file.mux([*sound.encode(block), *sound.encode(None), *picture.encode(None)])
    scores = detect(tmp_path / "phone.mkv", tmp_path / "out")
    assert_in_turn(scores)
    with Recording(tmp_path / "out" / "annotated.mp4") as video:
        assert video.video_stream.codec_context.width == 720
        assert video.audio_stream.codec_context.channels == 2
        kept = video.sound().read(0, len(audio))
        times = [time for time, _ in video.frames()]
    np.testing.assert_allclose(times, scores["time"].unique(), atol=0.002)
    assert np.corrcoef(kept, audio)[0, 1] > 0.95


def test_cuts_entrances_and_occlusions(two_people, tmp_path):
    frames = side_by_side(*two_people)
    frames[:25, :, 360:] = frames[50:55, :, :360] = 90
    after_the_cut = 255 - np.zeros_like(frames[:25])
    after_the_cut[:, :, :360] = two_people[1].frames[:25]
    video = write_video(tmp_path / "v.mp4", np.vstack([frames, after_the_cut]), two_people[0].audio)
    spans = (
        detect(video, tmp_path / "out", "--no-video").groupby("track")["time"].agg(["min", "max"])
    )
    assert spans["max"].tolist() == [2.96, 3.96]
    assert spans["min"].tolist() == pytest.approx([0, 1], abs=0.1)


def test_an_off_screen_voice_marks_nobody(two_people, shared_data, tmp_path, capsys):
    voice = read_clip(shared_data / "grid" / "s29" / "pgin7a.webm").audio
    video = write_video(tmp_path / "video.mp4", side_by_side(*two_people), voice)
    assert detect(video, tmp_path / "out", "--no-video")["speaking"].mean() < 0.1
    assert "Speech is heard, but no face is marked: no lips match it" in capsys.readouterr().out
    assert "voice0" in (tmp_path / "out/speakers.rttm").read_text()


def test_no_face_is_an_empty_result_with_its_reason(tmp_path, capsys):
    noise = np.random.default_rng(0).normal(0, 0.1, 16_000)
    video = write_video(tmp_path / "wall.mp4", np.full((25, 64, 64, 3), 99, np.uint8), noise)
    assert detect(video, tmp_path / "out").empty
    assert "No face was found" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mute.mp4", [], "it has no sound"),
        ("silent.mp4", ["--no-video"], "its sound is silent"),
        ("text.mp4", [], "unreadable"),
        ("absent.mp4", [], "missing file"),
        ("out/annotated.mp4", [], "would be overwritten"),
        ("silent.mp4", ["--audio-track", "2"], "audio track 2 of 1"),
        ("silent.mp4", ["--look-ahead", "0"], "too short"),
        ("silent.mp4", ["--model", "text.mp4"], "text.mp4"),
    ],
)
def test_bad_input_gets_a_message(tmp_path, monkeypatch, capsys, name, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    frames = np.zeros((5, 64, 64, 3), np.uint8)
    write_video(tmp_path / "mute.mp4", frames, None)
    write_video(tmp_path / "silent.mp4", frames, np.zeros(3200))
    write_video(tmp_path / "out" / "annotated.mp4", frames, np.zeros(3200))
    (tmp_path / "text.mp4").write_text("not a video")
    assert main(["detect", name, "--out", "out", *options]) == 1
    assert message in capsys.readouterr().err
    assert len(list((tmp_path / "out").iterdir())) == 1


def test_subtitles_go_to_the_face_that_spoke(two_people, shared_data, tmp_path):
    try:
        pytest.importorskip("transformers").WhisperConfig.from_pretrained("openai/whisper-tiny")
    except OSError:
        pytest.skip("the Hugging Face hub is out of reach")
    frames, audio = in_turn(*two_people)
    frames = np.concatenate([frames, frames[np.resize([149, 148, 147, 148], 75)]])
    voice = read_clip(shared_data / "grid" / "s29" / "pgin7a.webm").audio
    video = write_video(tmp_path / "video.mp4", frames, np.concatenate([audio, voice]))
    options = ["--subtitles", "--whisper", "openai/whisper-tiny", "--no-video"]
    detect(video, tmp_path / "out", *options)
    vtt, srt = ((tmp_path / "out" / f"subtitles.{kind}").read_text() for kind in ("vtt", "srt"))
    cues = re.findall(r"00:00:0(\d),.*\n\[(.*)\] (.*)", srt)
    assert [cue[:2] for cue in cues] == [("0", "Track 0"), ("3", "Track 1"), ("6", "Off-screen")]
    assert all(
        word in cue[2].lower() for word, cue in zip(["now", "again", "green"], cues, strict=True)
    )
    assert re.findall("<v (.*?)>", vtt) == ["Track 0", "Track 1", "Off-screen"]


@pytest.mark.parametrize("joined", [False, True])
def test_every_frame_and_sound_of_an_mpeg_stream_is_kept(two_people, tmp_path, joined):
    one, other = two_people
    parts = [write_video(tmp_path / "1.ts", one.frames[:30], one.audio[:19_200])]
    if joined:  # The clock starts over, and the picture changes size.
        parts.append(write_video(tmp_path / "2.ts", other.frames[:30, :256], other.audio[:19_200]))
    (tmp_path / "all.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    detect(tmp_path / "all.ts", tmp_path / "out")
    with (
        Recording(tmp_path / "all.ts") as source,
        Recording(tmp_path / "out/annotated.mp4") as copy,
    ):
        heard = source.audio()
        assert len(list(copy.frames())) == 30 * len(parts)
        assert np.corrcoef(heard, copy.sound().read(0, len(heard)))[0, 1] > 0.95


def test_a_folder_without_whisper_gets_a_message(dialogue, tmp_path, capsys):
    pytest.importorskip("transformers")
    options = ["--out", str(tmp_path / "out"), "--subtitles", "--whisper", str(tmp_path)]
    assert main(["detect", str(dialogue), *options]) == 1
    assert "can't load this Whisper model" in capsys.readouterr().err
