"""Files decode to what a player shows and plays. Flashes and beeps are the planted truth."""

import av
import numpy as np
import pytest
from av.stream import Disposition

from facevoice.detect.annotated_video import AnnotatedVideo
from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter
from facevoice.media.faults import UnusableFile
from facevoice.media.pictures import PictureMaker
from fixtures.recordings import write_recording

FRAME_S = 0.04


def flashes_and_beeps(seconds):
    """A white frame and a beep at 0.4 s into each second."""
    frames = [np.full((32, 32, 3), 255 * (n % 25 == 10), np.uint8) for n in range(25 * seconds)]
    second = np.zeros(16_000)
    second[6400:7200] = 0.5 * np.sin(np.arange(800) * 0.4)
    return frames, np.tile(second, seconds)


def flash_times(recording, *span):
    return np.array([time for time, rgb in recording.frames(*span) if rgb.mean() > 128])


def beep_times(recording):
    loud = np.flatnonzero(np.abs(recording.audio()) > 0.2)
    return loud[np.diff(loud, prepend=-16_000) > 4000] / 16_000


def assert_in_step(path, seconds):
    with Recording(path) as recording:
        beeps, flashes = beep_times(recording), flash_times(recording)
        assert len(flashes) == seconds and not recording.truncated
        np.testing.assert_allclose(beeps, flashes, atol=FRAME_S + 0.005)
        assert recording.duration == pytest.approx(seconds, abs=0.3)


def annotated_copy(source, path):
    with Recording(source) as recording:
        frames = list(recording.frames())
        with AnnotatedVideo(path, recording, frames[0][1]) as video:
            for time, rgb in frames:
                video.add_frame(rgb, time)
    return path


@pytest.mark.parametrize("sound_clock", [0.99, 1.01])
def test_a_sound_clock_that_runs_fast_or_slow(tmp_path, sound_clock):
    frames, audio = flashes_and_beeps(20)
    times = np.arange(len(frames)) * FRAME_S * sound_clock
    options = {"times": times, "sound_clock": sound_clock, "audio_codec": "pcm_s16le"}
    path = write_recording(tmp_path / "a.mkv", frames, audio, **options)
    assert_in_step(path, 20)
    assert_in_step(annotated_copy(path, tmp_path / "copy.mp4"), 20)


@pytest.mark.parametrize("starts", [(0, 3600), (0, 0), (500, 100, 100), (0, 50_000, 20)])
@pytest.mark.parametrize("suffix", [".ts", ".mpg"])
def test_a_clock_that_jumps_plays_straight_on(tmp_path, suffix, starts):
    part, path = tmp_path / f"part{suffix}", tmp_path / f"joined{suffix}"
    parts = [write_recording(part, *flashes_and_beeps(7), start=at).read_bytes() for at in starts]
    path.write_bytes(b"".join(parts))
    assert_in_step(path, 7 * len(starts))
    with Recording(path) as recording:
        every = flash_times(recording)
        for start in (12, 6, 8):
            found = flash_times(recording, start, start + 2)
            np.testing.assert_array_equal(found, every[(every >= start) & (every < start + 2)])
    assert_in_step(annotated_copy(path, tmp_path / "copy.mp4"), 7 * len(starts))


def test_a_short_loss_of_signal_stays_a_gap(tmp_path):
    part = tmp_path / "part.ts"
    parts = [write_recording(part, *flashes_and_beeps(2), start=at).read_bytes() for at in (1, 6)]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    with Recording(tmp_path / "a.ts") as recording:
        for times in (beep_times(recording), flash_times(recording)):
            np.testing.assert_allclose(times, [0.4, 1.4, 5.4, 6.4], atol=FRAME_S)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_all_eight_orientations(tmp_path, turns, mirrored):
    shown = np.zeros((32, 48, 3), np.uint8)
    shown[:16, :16] = 255
    stored = np.rot90(shown[:, ::-1] if mirrored else shown, -turns)
    path = write_recording(tmp_path / "a.mp4", [stored] * 2, rotation=90 * turns, mirrored=mirrored)
    with Recording(path) as recording:
        for _, rgb in recording.frames():
            np.testing.assert_array_equal(rgb > 128, shown > 128)


@pytest.mark.parametrize("matrix", range(1, 18))
def test_every_colour_matrix_is_readable(matrix):
    frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), 100, np.uint8), "rgb24")
    frame = frame.reformat(format="yuv420p")
    frame.colorspace = matrix
    np.testing.assert_allclose(PictureMaker().picture(frame, 32), 100, atol=3)


def write_tracks(path, seconds, default):
    """Track n holds the constant (n + 1) / 10."""
    with av.open(str(path), "w") as container:
        tracks = [container.add_stream("pcm_s16le", 16_000, layout="mono") for _ in seconds]
        for number, track in enumerate(tracks):
            track.disposition = Disposition.default.value if number == default else 0
        for number, track in enumerate(tracks):
            samples = np.full((1, 16_000 * seconds[number]), (number + 1) / 10, np.float32)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            frame.rate, frame.pts = 16_000, 0
            container.mux(track.encode(frame))
    return path


@pytest.mark.parametrize("suffix", [".mkv", ".mov"])
def test_the_default_track_is_played_unless_another_is_named(tmp_path, suffix):
    path = write_tracks(tmp_path / f"a{suffix}", [5, 1, 1], default=1)
    for track, level in [(None, 0.2), (0, 0.1), (2, 0.3)]:
        with Recording(path, track) as recording:
            assert recording.audio().mean() == pytest.approx(level, abs=0.001)
            assert not recording.truncated  # Though another track is longer.
    with pytest.raises(UnusableFile, match="audio track 4 of 3"):
        Recording(path, 3)


def test_badly_encoded_tags_cost_nothing(tagged_in_latin_1):
    with Recording(tagged_in_latin_1) as recording:
        assert len(list(recording.frames())) == 8 * 25
        assert len(recording.audio()) == pytest.approx(8 * 16_000, rel=0.01)


def is_truncated(path):
    with Recording(path) as recording:
        recording.audio()
        return recording.truncated


def test_an_mp3_without_a_length_header_is_whole(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, (1, 4 * 44_100)).astype(np.float32)
    noise[:, : 2 * 44_100] = 0  # The length is guessed from the low bit rate of this silence.
    with av.open(str(tmp_path / "a.mp3"), "w", options={"write_xing": "0"}) as container:
        variable_rate = {"flags": "+qscale", "global_quality": "0"}
        stream = container.add_stream("libmp3lame", 44_100, variable_rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(noise, "fltp", "mono")
        frame.rate = 44_100
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert Recording(tmp_path / "a.mp3").declared_duration > 6
    assert not is_truncated(tmp_path / "a.mp3")


def test_a_matroska_file_that_starts_late_is_whole(tmp_path):
    assert_in_step(write_recording(tmp_path / "a.mkv", *flashes_and_beeps(3), start=30), 3)


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000])
def test_a_wav_written_to_a_pipe_is_whole(tmp_path, size):
    path = write_recording(tmp_path / "a.wav", None, flashes_and_beeps(2)[1], rate=8000)
    data = bytearray(path.read_bytes())
    for field in (4, data.index(b"data") + 4):
        data[field : field + 4] = size.to_bytes(4, "little")
    path.write_bytes(data)
    assert not is_truncated(path) and len(Recording(path).audio()) == 32_000


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".flac", ".mkv", ".avi"])
def test_half_a_file_is_truncated(tmp_path, suffix):
    frames, audio = flashes_and_beeps(6)
    frames = frames if suffix in (".mkv", ".avi") else None
    path = write_recording(tmp_path / f"a{suffix}", frames, audio)
    assert not is_truncated(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert is_truncated(path)


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.m3u8"])
def test_a_playlist_is_not_followed(tmp_path, name, text):
    write_recording(tmp_path / "other.ts", *flashes_and_beeps(1))
    (tmp_path / name).write_text(text)
    with pytest.raises(UnusableFile, match=r"unreadable .*playlist"):
        Recording(tmp_path / name)


def test_an_end_far_past_the_file_is_refused(tmp_path):
    with Recording(write_recording(tmp_path / "a.wav", None, np.zeros(160_000))) as recording:
        assert [recording.span(2, end) for end in (None, 5, 12)] == [(2, 10), (2, 5), (2, 10)]
        for start, end, column in [(0, 300, "end"), (10, None, "start")]:
            with pytest.raises(UnusableFile, match=f"ends at 10.0 s.*the sheet's {column}"):
                recording.span(start, end)


def test_a_picture_that_changes_shape_is_not_stretched(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", 128, 64, sample_rate=None) as video:
        video.add_frame(np.full((64, 128, 3), 255, np.uint8), 0)
        video.add_frame(np.full((128, 64, 3), 255, np.uint8), FRAME_S)
    areas = [(rgb[..., 0] > 128).sum() for _, rgb in Recording(tmp_path / "a.mp4").frames()]
    assert areas == [128 * 64, 32 * 64]


@pytest.fixture
def awkward(shared_data):
    return lambda name, *track: Recording(shared_data / "awkward" / name, *track)


def first_frame(recording):
    return next(recording.frames())[1].astype(float)


def test_real_pictures(awkward):
    plain = first_frame(awkward("plain.mp4"))
    np.testing.assert_array_equal(first_frame(awkward("mirror_tag.mp4")), plain[:, ::-1])
    assert np.abs(first_frame(awkward("ycgco.mp4")) - plain).mean() < 3
    with pytest.raises(UnusableFile, match="playlist"):
        awkward("playlist.mp4")


@pytest.mark.parametrize("chosen", [["second_track.mp4"], ["two_microphones.mov", 1]])
def test_real_sound_tracks(awkward, chosen):
    heard, plain = awkward(*chosen).audio()[:140_000], awkward("plain.mp4").audio()[:140_000]
    assert np.corrcoef(heard, plain)[0, 1] > 0.95


@pytest.mark.parametrize(
    ("name", "seconds"),
    [("joined.mp4", 48.02), ("clock_jump.ts", 9.02), ("no_length_header.mp3", 5.07)],
)
def test_real_lengths(awkward, name, seconds):
    with awkward(name) as recording:
        assert len(recording.audio()) / 16_000 == pytest.approx(seconds, abs=FRAME_S)
        assert recording.duration == pytest.approx(seconds, abs=FRAME_S)
        assert not recording.truncated
