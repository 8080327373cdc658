"""Closing the jumps in the clock of a broadcast stream, such as MPEG-TS.

Such a clock may leap ahead or start over where files were joined or a recorder paused. Players
carry straight on, and so does this. The limits are those of ffmpeg's own command.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf

import av

from facevoice.media.container import up_to_any_damage

_LONGEST_GAP_S = 10.0
_LONGEST_STEP_BACK_S = 0.1

Jumps = dict[tuple[int, int], float]
"""By stream and number of packet in it: the seconds to add to times from that packet on."""


@dataclass
class _Segment:
    """A stretch of the file in which the clock runs evenly. Times are the file's own."""

    start: float = inf
    first_packets: dict[int, int] = field(default_factory=dict)
    ends: dict[int, float] = field(default_factory=dict)
    """Where each stream in it ends."""

    @property
    def end(self) -> float:
        return max(self.ends.values(), default=-inf)


def packet_span(packet: av.Packet) -> tuple[float, float] | None:
    """When a packet is shown or played, in seconds, if it says."""
    ticks = packet.dts if packet.pts is None else packet.pts
    if ticks is None or not packet.time_base:
        return None
    tick = float(packet.time_base)
    return ticks * tick, (ticks + (packet.duration or 0)) * tick


def _numbered(packets: Iterable[av.Packet]) -> Iterator[tuple[int, int, av.Packet]]:
    counts: Counter[int] = Counter()
    for packet in packets:
        assert packet.stream
        stream = packet.stream.index
        yield stream, counts[stream], packet
        counts[stream] += 1


def _segments(packets: Iterable[av.Packet]) -> list[_Segment]:
    segments = [_Segment()]
    current: dict[int, _Segment] = {}
    previous: dict[int, float] = {}
    with up_to_any_damage():
        for stream, number, packet in _numbered(packets):
            if not (span := packet_span(packet)):
                continue
            time, end = span
            segment = current.get(stream, segments[-1])
            stepped_back = time < previous.get(stream, -inf) - _LONGEST_STEP_BACK_S
            if stepped_back or (segment.ends and time > segment.end + _LONGEST_GAP_S):
                # Streams are interleaved, so another may have met this jump already.
                latest = segments[-1]
                if stream in latest.ends or abs(time - latest.end) > _LONGEST_GAP_S:
                    segments.append(_Segment())
                segment = segments[-1]
            segment.first_packets.setdefault(stream, number)
            segment.start = min(segment.start, time)
            segment.ends[stream] = max(segment.ends.get(stream, -inf), end)
            current[stream] = segment
            # Frames are stored out of order, but none is shown before an earlier one is decoded.
            if packet.dts is not None and packet.time_base:
                previous[stream] = min(packet.dts * float(packet.time_base), time)
            elif stepped_back:
                del previous[stream]
    return segments


def find_jumps(packets: Iterable[av.Packet]) -> tuple[Jumps, float]:
    """The jumps among all of a file's packets, and when the last ends once they are closed."""
    first, *later = _segments(packets)
    jumps: Jumps = {}
    ends = dict(first.ends)
    for segment in later:
        # All its streams move alike, which keeps sound and picture in step.
        played = [ends[stream] for stream in segment.ends if stream in ends] or ends.values()
        shift = max(played) - segment.start
        jumps |= dict.fromkeys(segment.first_packets.items(), shift)
        ends |= {stream: end + shift for stream, end in segment.ends.items()}
    return jumps, max(ends.values(), default=0.0)


def close_jumps(packets: Iterable[av.Packet], jumps: Jumps) -> Iterator[av.Packet]:
    """The packets, which must start at the top of the file, with their times corrected."""
    shifts: dict[int, float] = {}
    for stream, number, packet in _numbered(packets):
        shifts[stream] = jumps.get((stream, number), shifts.get(stream, 0.0))
        if shifts[stream] and packet.time_base:
            ticks = round(shifts[stream] / packet.time_base)
            packet.pts = None if packet.pts is None else packet.pts + ticks
            packet.dts = None if packet.dts is None else packet.dts + ticks
        yield packet
