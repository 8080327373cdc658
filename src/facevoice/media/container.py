"""Opening a file, choosing its streams as ffmpeg does, and reading the length that it states."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from facevoice.io.resources import blame_the_machine
from facevoice.media.faults import Fault, UnusableFile

# These name other files or addresses, which a file that poses as a recording must not reach.
_PLAYLISTS = {"concat", "hls", "dash", "imf", "sdp", "vobsub", "avisynth", "vapoursynth"}
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join(sorted(av.formats_available - _PLAYLISTS)),
}
# FFmpeg only estimates the length of other formats, from a bit rate or the last timestamp.
_STATE_A_LENGTH = {"mov", "matroska", "asf", "flv", "flac", "nistsphere"}
_MP3_LENGTH_HEADERS = (b"Xing", b"Info", b"VBRI")
_LONGEST_MP3_FRAME = 1441
# Files that state their own size, by their first bytes: where they do, and in which byte order.
_SIZE_FIELDS: dict[bytes, tuple[slice, Literal["big", "little"]]] = {
    b"RIFF": (slice(4, 8), "little"),  # WAV and AVI
    b"RIFX": (slice(4, 8), "big"),
    b"RF64": (slice(20, 28), "little"),
    b"FORM": (slice(4, 8), "big"),  # AIFF
    b".snd": (slice(8, 12), "big"),  # AU
}
_MISCOUNTED_BYTES = 1024  # Some programs count the header twice.
_PLACEHOLDER_WITHIN = 1 << 25


def _read(path: Path, start: int, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        return file.read(size)


@contextmanager
def up_to_any_damage() -> Iterator[None]:
    """Damage to a file ends the block, with no error. A fault of the machine does not pass."""
    try:
        yield
    except av.FFmpegError as error:
        blame_the_machine(error)


def open_container(path: Path) -> InputContainer:
    try:
        return av.open(str(path.absolute()), options=_OPTIONS)
    except av.FFmpegError as error:
        blame_the_machine(error)
        fault, detail = Fault.UNREADABLE, f"{error.strerror}, check that it plays"
        with suppress(OSError, UnicodeDecodeError):
            top = _read(path, 0, 64)
            if top[4:8] == b"ftyp":
                fault, detail = Fault.TRUNCATED, "its index is missing, copy it again"
            elif "".join(top.decode("utf-8-sig").split()).isprintable():
                detail = "it is text, such as a playlist, give the recording itself"
        raise UnusableFile(path, fault, detail) from error


def _is_default(stream: Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def pixels_of(video: av.VideoStream) -> int:
    return video.codec_context.width * video.codec_context.height


def choose_video(container: InputContainer) -> av.VideoStream | None:
    """The default stream, or else the largest. A sound file's cover is no video."""
    films = [
        stream
        for stream in container.streams.video
        if stream.codec_context and not stream.disposition & Disposition.attached_pic
    ]
    return max(films, key=lambda s: (_is_default(s), pixels_of(s)), default=None)


def choose_audio(path: Path, container: InputContainer, track: int | None) -> av.AudioStream | None:
    """The track of that number; with None the default one, or else that with most channels."""
    tracks = container.streams.audio
    if track is None:
        decodable = [stream for stream in tracks if stream.codec_context]
        return max(
            decodable, key=lambda s: (_is_default(s), s.codec_context.channels), default=None
        )
    if not 0 <= track < len(tracks):
        detail = f"audio track {track + 1} of {len(tracks)}, choose another"
        raise UnusableFile(path, Fault.BAD_SELECTION, detail)
    if not tracks[track].codec_context:
        detail = f"audio track {track + 1} has an unknown codec, choose another"
        raise UnusableFile(path, Fault.UNREADABLE, detail)
    return tracks[track]


def _format(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def states_its_length(path: Path, container: InputContainer) -> bool:
    """Whether the container's duration was written in the file, so that less means a loss."""
    if _format(container) == "mp3":
        with open_container(path) as own, up_to_any_damage():
            sound_starts = next(own.demux(own.streams.audio[0])).pos or 0
            start = max(sound_starts - _LONGEST_MP3_FRAME, 0)
            before = _read(path, start, sound_starts - start)
            return any(mark in before for mark in _MP3_LENGTH_HEADERS)
    return _format(container) in _STATE_A_LENGTH


def lacks_bytes(path: Path) -> bool | None:
    """Whether the file is smaller than it says. None for formats that don't say."""
    top = _read(path, 0, 32)
    if top[:4] not in _SIZE_FIELDS:
        return None
    field, order = _SIZE_FIELDS[top[:4]]
    stated = int.from_bytes(top[field], order)
    # A program that writes to a pipe can't go back, and leaves about the largest number there.
    if any(abs(stated - largest) < _PLACEHOLDER_WITHIN for largest in (1 << 31, 1 << 32)):
        return False
    return stated > path.stat().st_size + _MISCOUNTED_BYTES
