"""Looking at no more of a video's frames than are needed, and decoding few of the others."""

from bisect import bisect
from collections.abc import Iterable, Iterator

import av

from facevoice.media.timeline import packet_span

_REORDERED = 16  # No codec holds back more frames.
_ROUNDING = 1.02  # Of timestamps, and 23.976 frames a second for 24.


def sparing(packets: Iterable[av.Packet], longest_gap: float) -> Iterator[av.Packet]:
    """The packets, with their decoder told to pass over those that are not needed.

    A frame is not needed if those on both sides of it are decoded before it, and lie within
    `longest_gap` seconds of each other. The decoder still takes it if others are built on it.
    """
    decoded: list[float] = []
    for packet in packets:
        is_spare = False
        if span := packet_span(packet):
            place = bisect(decoded, span[0])
            is_between = 0 < place < len(decoded)
            is_spare = is_between and decoded[place] - decoded[place - 1] <= longest_gap * _ROUNDING
            if not is_spare:
                decoded.insert(place, span[0])
                del decoded[:-_REORDERED]
        assert packet.stream
        packet.stream.codec_context.skip_frame = "NONREF" if is_spare else "DEFAULT"
        yield packet


def thinned[Item](
    frames: Iterable[tuple[float, Item]], longest_gap: float
) -> Iterator[tuple[float, Item]]:
    """The first and the last frame, and as few between as will keep the gaps that short."""
    given, waiting = None, None
    for frame in frames:
        if waiting and (given is None or frame[0] - given > longest_gap * _ROUNDING):
            given = waiting[0]
            yield waiting
        waiting = frame
    if waiting:
        yield waiting
