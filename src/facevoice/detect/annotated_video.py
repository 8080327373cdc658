"""A copy of a video with its faces marked, and its own sound."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np

from facevoice.media.decode import Recording
from facevoice.media.encode import VideoWriter

_SAMPLE_RATE = 48_000


class AnnotatedVideo(VideoWriter):
    """Takes frames on the recording's clock, and carries its sound over as they come."""

    def __init__(self, path: Path, recording: Recording, first: np.ndarray) -> None:
        assert recording.video_stream and recording.audio_stream
        rate = float(recording.video_stream.guessed_rate or 25)
        super().__init__(path, first.shape[1], first.shape[0], rate=rate, sample_rate=None)
        layout = "mono" if recording.audio_stream.channels == 1 else "stereo"
        self._audio = self._container.add_stream("aac", _SAMPLE_RATE, layout=layout)
        self._sound = _sound_from_time_zero(recording, layout)

    def add_frame(self, rgb: np.ndarray, time: float) -> None:
        super().add_frame(rgb, time)
        self._carry_sound(time)

    def _carry_sound(self, until: float) -> None:
        while self._audio and self._samples < until * _SAMPLE_RATE:
            if (frame := next(self._sound, None)) is None:
                return
            frame.pts, frame.time_base = self._samples, Fraction(1, _SAMPLE_RATE)
            self._samples += frame.samples
            self._container.mux(self._audio.encode(frame))

    def __exit__(self, *error: object) -> None:
        if not any(error):
            self._carry_sound(np.inf)
        super().__exit__(*error)


def _decoded_sound(recording: Recording) -> Iterator[av.AudioFrame]:
    assert recording.audio_stream
    with (
        recording.open_container() as file,
        suppress(av.FFmpegError),
    ):
        sound = next(s for s in file.streams.audio if s.index == recording.audio_stream.index)
        for packet in file.demux(sound):
            with suppress(av.InvalidDataError):
                yield from packet.decode()


def _sound_from_time_zero(recording: Recording, layout: str) -> Iterator[av.AudioFrame]:
    """The sound at full bandwidth, with a late start and any gaps filled by silence."""
    graph, kind, time = None, None, 0.0
    for frame in _decoded_sound(recording):
        earlier, time = time, time if frame.time is None else frame.time
        # Where the format changes or the clock starts over, the sound carries straight on.
        if kind != (kind := (frame.format.name, frame.layout.name, frame.rate)) or time < earlier:
            yield from _push(graph, None)
            graph = _aligner(frame, time if graph else recording.origin, layout)
        yield from _push(graph, frame)
    yield from _push(graph, None)


def _aligner(first: av.AudioFrame, origin: float, layout: str) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add_abuffer(
        sample_rate=first.rate,
        format=first.format.name,
        layout=first.layout.name,
        time_base=first.time_base,
    )
    graph.link_nodes(
        source,
        graph.add("asetpts", f"PTS-({origin})/TB"),
        graph.add("aresample", f"{_SAMPLE_RATE}:async=1:first_pts=0:min_hard_comp=0.04"),
        graph.add("aformat", f"sample_fmts=fltp:channel_layouts={layout}"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _push(graph: av.filter.Graph | None, frame: av.AudioFrame | None) -> Iterator[av.AudioFrame]:
    if graph:
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield cast(av.AudioFrame, graph.pull())
