"""Decoding video and audio files: upright frames and 16 kHz sound, on one clock."""

from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import chain
from math import inf
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags

from facevoice.io.resources import blame_the_machine
from facevoice.media.container import (
    choose_audio,
    choose_video,
    lacks_bytes,
    open_container,
    states_its_length,
    up_to_any_damage,
)
from facevoice.media.faults import Fault, UnusableFile
from facevoice.media.pictures import LazyPicture, PictureMaker
from facevoice.media.samples import samples_in_step
from facevoice.media.sound import BLOCK, Sound
from facevoice.media.thinning import sparing, thinned
from facevoice.media.timeline import Jumps, close_jumps, find_jumps, packet_span
from facevoice.voice.settings import SAMPLE_RATE

LONGEST_HOURS = 12
LARGEST_SIDE = 8192
_SEEK_PAST_S = 5.0
_NEARLY_SQUARE = 0.002  # Scaling leaves pixels this far off, and mending them is slow.
# A whole file may fall this far short of the length that it states.
_SHORTFALL_S, _SHORTFALL_SHARE = 0.5, 0.05
# An end that was rounded up may lie this far past the file's.
_OVERSHOOT_S, _OVERSHOOT_SHARE = 5.0, 0.1


def check_file(path: Path) -> None:
    if not path.is_file():
        raise UnusableFile(path, Fault.MISSING, "check its name")
    if not path.stat().st_size:
        raise UnusableFile(path, Fault.EMPTY, "0 bytes, copy it again")


class Recording:
    """A video or audio file. Time 0 is the start of whichever stream starts first."""

    def __init__(self, path: Path, audio_track: int | None = None) -> None:
        """`audio_track` is counted from 0. With None, the track that ffmpeg would play."""
        self.path = Path(path)
        check_file(self.path)
        self._container = open_container(self.path)
        self.video_stream = choose_video(self._container)
        self.audio_stream = choose_audio(self.path, self._container, audio_track)
        used = [stream for stream in (self.video_stream, self.audio_stream) if stream]
        if not used:
            raise UnusableFile(path, Fault.UNREADABLE, "it has no picture or sound that decodes")
        self._indices = [stream.index for stream in used]
        self.origin = min(float((s.start_time or 0) * (s.time_base or 0)) for s in used)
        """The container's own time at time 0."""
        lengths = [float(s.duration * s.time_base) for s in used if s.duration and s.time_base]
        overall = (self._container.duration or 0) / av.time_base
        if 0 < self.origin < overall:
            overall -= self.origin  # Matroska gives the time at which the file ends.
        self.declared_duration = max(lengths, default=overall)
        """Seconds, by the header alone: for some formats a rough guess, or 0."""
        self._is_stated = states_its_length(self.path, self._container)
        self._may_jump = Flags.ts_discont in Flags(self._container.format.flags)
        self._measured: float | None = None
        self.truncated = False
        """Whether the file ends early. Known once `sound` has run."""
        if self._is_stated:
            self._check_length(self.declared_duration)
        if self.video_stream:
            decoder = self.video_stream.codec_context
            self._check_size(decoder.width, decoder.height)
        self._pictures = PictureMaker()
        self._cursor: Iterator[tuple[float, av.VideoFrame]] = self._decode_video(0.0)
        self._ahead: tuple[float, av.VideoFrame] | None = None
        self._passed, self._longest_gap = -inf, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._cursor = iter(())
        self._container.close()

    @property
    def duration(self) -> float:
        """Seconds. Until `sound` has measured them, most formats are taken at their word."""
        if self._measured is not None:
            return self._measured
        jumps, end = self._clock
        return end - self.origin if jumps else self.declared_duration

    def span(self, start: float | None, end: float | None) -> tuple[float, float]:
        """The seconds that a sheet's `start` and `end` select. Ask once `sound` has run."""
        length = f"it ends at {self.duration:.1f} s"
        if start and start >= self.duration:
            raise UnusableFile(
                self.path, Fault.BAD_SELECTION, f"{length}, correct the sheet's start"
            )
        overshoot = max(_OVERSHOOT_S, _OVERSHOOT_SHARE * self.duration)
        whole = max(self.duration, self.declared_duration) if self.truncated else self.duration
        if end and end > whole + overshoot:
            detail = f"{length}, not {end:g} s, correct the sheet's end: 20 minutes is 0:20:00"
            raise UnusableFile(self.path, Fault.BAD_SELECTION, detail)
        return start or 0, min(end or inf, self.duration)

    def _check_length(self, seconds: float) -> None:
        if seconds > LONGEST_HOURS * 3600:
            raise UnusableFile(self.path, Fault.TOO_LONG, f"over {LONGEST_HOURS} hours, split it")

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > LARGEST_SIDE:
            detail = f"{width}x{height}, scale it to at most {LARGEST_SIDE} a side"
            raise UnusableFile(self.path, Fault.TOO_LARGE, detail)

    @cached_property
    def _clock(self) -> tuple[Jumps, float]:
        """The clock's jumps, and the end without them. Finding them takes a pass over the file."""
        if not self._may_jump:
            return {}, 0.0
        with open_container(self.path) as container:
            return find_jumps(container.demux([container.streams[i] for i in self._indices]))

    def _packets(self, container: InputContainer, indices: list[int]) -> Iterator[av.Packet]:
        packets = container.demux([container.streams[index] for index in indices])
        jumps, _ = self._clock
        return close_jumps(packets, jumps) if jumps else packets

    def sound(self, channel: int | None = None) -> Sound:
        """Read the file through: decode its sound (empty if it has none) and measure its length."""
        decoder = self.audio_stream.codec_context if self.audio_stream else None
        channels = decoder.channels if decoder else 1
        if channel is not None and channel >= channels:
            detail = f"channel {channel + 1} of {channels}, correct the sheet"
            raise UnusableFile(self.path, Fault.BAD_SELECTION, detail)
        sound = Sound(max(channels, 1), channel)
        waiting, length = [], 0
        layout = decoder.layout if decoder else "mono"
        for samples in self.samples(SAMPLE_RATE, layout):
            waiting.append(samples)
            length += len(samples)
            self._check_length(length / SAMPLE_RATE)
            if length - len(sound) >= BLOCK:
                sound.append(np.concatenate(waiting))
                waiting = []
        if waiting:
            sound.append(np.concatenate(waiting))
        self._measured = max(self.duration, len(sound) / SAMPLE_RATE)
        return sound

    def audio(self) -> np.ndarray:
        """All of the sound as 16 kHz mono float32; `sound` serves long files."""
        sound = self.sound()
        return sound.read(0, len(sound))

    def samples(self, rate: int, layout: av.AudioLayout | str) -> Iterator[np.ndarray]:
        """The sound from time 0 on, as consecutive (n, channels) float32 pieces."""
        return samples_in_step(self._read_through(), self.origin, rate, layout)

    def _read_through(self) -> Iterator[av.AudioFrame]:
        end, end_of_any, damaged_at = 0.0, 0.0, -inf
        with open_container(self.path) as container:
            # The stated length may be that of a track that is not used, such as subtitles.
            indices = [s.index for s in container.streams] if self._is_stated else self._indices
            try:
                for packet in self._packets(container, indices):
                    span = packet_span(packet)
                    end_of_any = max(end_of_any, span[1] - self.origin if span else 0)
                    assert packet.stream
                    if packet.stream.index not in self._indices:
                        continue
                    if span:
                        end = max(end, span[1] - self.origin)
                        self._check_length(end)
                    if packet.is_corrupt:
                        damaged_at = end
                    if packet.stream.type == "audio":
                        yield from _decode(packet)
            except av.FFmpegError as error:
                blame_the_machine(error)
                damaged_at = end
        if (is_cut := lacks_bytes(self.path)) is None:
            is_cut = damaged_at > end - _SHORTFALL_S
        shortfall = self.declared_duration - end_of_any if self._is_stated else 0
        allowed = max(_SHORTFALL_S, _SHORTFALL_SHARE * self.declared_duration)
        self.truncated |= is_cut or shortfall > allowed
        self._measured = max(end, self._measured or 0)

    def _decode_video(self, start: float) -> Iterator[tuple[float, av.VideoFrame]]:
        """Frames from a key frame at or before `start`."""
        stream = self.video_stream
        if stream is None:
            return
        step, time = 1 / float(stream.guessed_rate or 25), None
        lead = 0.0
        with up_to_any_damage():
            while time is None:
                # No seek is sure to reach the very first frame, so each try opens the file anew.
                with open_container(self.path) as container:
                    seeks = lead < start
                    target = start - lead + self.origin if seeks else None
                    for frame in self._frames_from(container, stream.index, target):
                        stamp = None if frame.time is None else frame.time - self.origin
                        if time is None and seeks and (stamp is None or stamp > start):
                            break  # Formats with no index land after the time asked for.
                        # AVI stamps frames in the order of decoding, so a stamp may step back.
                        time = (stamp or 0.0) if time is None else _after(time, stamp, step)
                        yield time, frame
                if not seeks:
                    return
                lead = 2 * lead + _SEEK_PAST_S

    def _frames_from(
        self, container: InputContainer, index: int, target: float | None
    ) -> Iterator[av.VideoFrame]:
        """A stream's frames from about `target`, on the container's clock, or from the top."""
        decoder = container.streams[index].codec_context
        assert decoder
        decoder.thread_count = 1
        jumps, _ = self._clock
        if target is not None and not jumps:
            container.seek(round(target * av.time_base))
        packets = self._packets(container, [index])
        if target is not None and jumps:  # FFmpeg can't seek by a clock that jumps.
            packets = _from_key_frame(packets, target)
        return chain.from_iterable(map(_decode, sparing(packets, self._longest_gap)))

    def _between(
        self, start: float, end: float, longest_gap: float
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        """Spans asked for in order are decoded in one pass."""
        is_next = self._passed < start <= max(self._passed, 0) + _SEEK_PAST_S
        if not is_next or longest_gap != self._longest_gap:
            self._longest_gap = longest_gap
            self._cursor, self._ahead = self._decode_video(start), None
        while (ahead := self._ahead or next(self._cursor, None)) is not None:
            time, frame = self._ahead = ahead
            if time >= end:
                return
            self._ahead, self._passed = None, time
            # A cut MPEG file declares the shorter length, and only its last frame tells.
            self.truncated |= frame.is_corrupt and time > self.duration - _SHORTFALL_S
            if time >= start - 1e-6:
                yield ahead

    def pictures(
        self, start: float = 0.0, end: float = inf, least_rate: float = inf
    ) -> Generator[tuple[float, np.ndarray | LazyPicture]]:
        """(time, upright picture) from `start` to before `end`, with square pixels.

        Frames are left out wherever that leaves at least `least_rate` a second.
        """
        for time, frame in thinned(self._between(start, end, 1 / least_rate), 1 / least_rate):
            yield time, self._picture(frame)

    def frames(
        self, start: float = 0.0, end: float = inf, max_rate: float = inf
    ) -> Generator[tuple[float, np.ndarray]]:
        """The same as RGB arrays. Above `max_rate`, frames are skipped."""
        given = -inf
        for time, frame in self._between(start, end, 0.0):
            if time - given >= 0.9 / max_rate:
                given = time
                yield time, np.ascontiguousarray(self._picture(frame)[:, :])

    def _picture(self, frame: av.VideoFrame) -> np.ndarray | LazyPicture:
        aspect = float((self.video_stream and self.video_stream.sample_aspect_ratio) or 1)
        width = frame.width if abs(aspect - 1) < _NEARLY_SQUARE else round(frame.width * aspect)
        self._check_size(width, frame.height)
        return self._pictures.picture(frame, width)


def _from_key_frame(packets: Iterator[av.Packet], time: float) -> Iterator[av.Packet]:
    """The packets from the last key frame at or before `time`."""
    held: list[av.Packet] = []
    for packet in packets:
        span = packet_span(packet)
        if span and span[0] > time:
            return chain(held, [packet], packets)
        if packet.is_keyframe:
            held.clear()
        held.append(packet)
    return iter(held)


def _after(previous: float, stamp: float | None, step: float) -> float:
    return stamp if stamp is not None and stamp > previous else previous + step


def _decode(packet: av.Packet) -> list[Any]:
    """A packet's frames; a damaged packet costs only its own."""
    with up_to_any_damage():
        return packet.decode()
    return []
