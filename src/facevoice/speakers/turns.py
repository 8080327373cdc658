"""From scored frames to spans of time: when each track is in view, and when it speaks."""

from collections import defaultdict
from dataclasses import dataclass, field

from facevoice.speakers.frames import Frame, SeenFace

_LONGEST_PAUSE, _SHORTEST_TURN = 0.3, 0.2
_LONGEST_FRAME = 0.25


@dataclass(order=True)
class Turn:
    start: float
    end: float
    track: int | None
    """None for a voice that belongs to no face in view."""
    lag: float | None = field(default=None, compare=False)
    """Seconds by which the sound is late, on average. The times are the picture's."""

    def as_heard(self) -> "Turn":
        """The same turn at the times of its sound."""
        return Turn(self.start + (self.lag or 0), self.end + (self.lag or 0), self.track)


class TurnTaker:
    """Gathers spans from frames given in order."""

    def __init__(self) -> None:
        self._in_view: dict[int, list[Turn]] = defaultdict(list)
        self._speaking: dict[int, list[Turn]] = defaultdict(list)
        self.last_time: float | None = None
        self._step = 0.04

    def add(self, frame: Frame) -> None:
        if self.last_time is not None:
            self._step = min(frame.time - self.last_time, _LONGEST_FRAME)
        self.last_time = frame.time
        for face in frame.faces:
            self._extend(self._in_view[face.track], face, frame.time)
            if face.speaking:
                self._extend(self._speaking[face.track], face, frame.time)

    def _extend(self, spans: list[Turn], face: SeenFace, time: float) -> None:
        if not spans or time - spans[-1].end > _LONGEST_PAUSE:
            spans.append(Turn(max(time, 0), max(time, 0), face.track))
        span, end = spans[-1], time + self._step
        if face.lag is not None and end > span.start:
            so_far = face.lag if span.lag is None else span.lag
            span.lag = so_far + (face.lag - so_far) * (end - span.end) / (end - span.start)
        span.end = end

    def in_view(self) -> list[Turn]:
        return sorted(span for spans in self._in_view.values() for span in spans)

    def turns(self) -> list[Turn]:
        """Speech with short pauses bridged and flickers left out. Turns may overlap."""
        spans = (span for spans in self._speaking.values() for span in spans)
        return sorted(span for span in spans if span.end - span.start >= _SHORTEST_TURN - 1e-6)


def as_rttm(turns: list[Turn], recording: str) -> str:
    name = "_".join(recording.split()) or "video"
    return "".join(
        f"SPEAKER {name} 1 {turn.start:.3f} {turn.end - turn.start:.3f} <NA> <NA> "
        f"track{turn.track} <NA> <NA>\n"
        for turn in turns
    )
