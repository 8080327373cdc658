"""From a recording's frames and sound to scored frames: by the whole file, or as a stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf

import numpy as np

from facevoice.asd.data.faces import FaceTrack
from facevoice.asd.detector import THRESHOLD, Detector
from facevoice.face.tracker import FaceTracker
from facevoice.media.sound import Sound
from facevoice.speakers.frames import Frame, SeenFace, find_faces
from facevoice.speakers.stream import SpeakerStream
from facevoice.speakers.whole_file import WholeFile
from facevoice.voice.settings import SAMPLE_RATE

Pictures = Iterable[tuple[float, np.ndarray]]
_BATCH_SECONDS = 6.0
_LONGEST_PIECE = 60.0  # Seconds of a track that are judged at once.
_GONE_AFTER = 2.0
_ROW = np.dtype(
    [("time", float), ("track", int), ("box", np.float32, 4), ("score", "f4"), ("lag", "f4")]
)


class RecordingScorer:
    def __init__(self, detector: Detector, tracker: FaceTracker) -> None:
        self._detector, self._tracker = detector, tracker
        self.lag: float | None = None
        """The file's commonest lag in seconds, if it can be told. Known after `frames`."""

    def frames(self, pictures: Pictures, sound: Sound) -> Iterator[Frame]:
        """Every frame in order, with its faces scored."""
        score = self._as_a_whole if self._detector.look_ahead == inf else self._as_a_stream
        return score(pictures, sound)

    def _as_a_stream(self, pictures: Pictures, sound: Sound) -> Iterator[Frame]:
        stream = SpeakerStream(self._detector, self._tracker, _BATCH_SECONDS)
        for time, rgb in pictures:
            for block in sound.blocks(stream.samples_heard, round(time * SAMPLE_RATE)):
                stream.hear(block)
                yield from stream.release()
            stream.see(rgb, time)
        end = min(stream.samples_heard + round(self._detector.look_ahead * SAMPLE_RATE), len(sound))
        stream.hear(sound.read(stream.samples_heard, max(end, stream.samples_heard)))
        yield from stream.release(last=True)
        self.lag = stream.lag

    def _as_a_whole(self, pictures: Pictures, sound: Sound) -> Iterator[Frame]:
        times: list[float] = []
        whole, pieces = WholeFile(self._detector), []
        whole.hear(sound.read, len(sound))
        for rows, face in self._pieces(pictures, times):
            whole.see(face)
            pieces.append(rows)
        judgements, self.lag = whole.judge()
        for rows, judgement in zip(pieces, judgements, strict=True):
            rows["score"], rows["lag"] = judgement.score, judgement.lag
        return _in_order(times, np.concatenate([np.empty(0, _ROW), *pieces]))

    def _pieces(
        self, pictures: Pictures, times: list[float]
    ) -> Iterator[tuple[np.ndarray, FaceTrack]]:
        """Each track's rows and face, as soon as it ends or is long. Notes all frames' times."""
        following: dict[int, list[tuple[SeenFace, FaceTrack]]] = defaultdict(list)

        def finish(track: int) -> tuple[np.ndarray, FaceTrack]:
            seen = following.pop(track)
            rows = np.array([(view.times[0], track, face.box, 0, 0) for face, view in seen], _ROW)
            return rows, FaceTrack.joined([view for _, view in seen], self._detector.scorer.pixels)

        self._tracker.reset()
        for time, rgb in pictures:
            times.append(time)
            for face, view in find_faces(self._tracker, rgb, time):
                kept = view if self._detector.needs_crops else replace(view, crops=None)
                following[face.track].append((face, kept))
            for track, seen in list(following.items()):
                first, last = seen[0][1].times[0], seen[-1][1].times[0]
                if time - first >= _LONGEST_PIECE or time - last >= _GONE_AFTER:
                    yield finish(track)
        yield from map(finish, list(following))


def _in_order(times: list[float], rows: np.ndarray) -> Iterator[Frame]:
    rows = rows[np.lexsort((rows["track"], rows["time"]))]
    ends = np.searchsorted(rows["time"], times, side="right")
    was_speaking: dict[int, bool] = defaultdict(bool)
    for time, begin, end in zip(times, np.append(0, ends), ends, strict=False):
        frame = Frame(time, [])
        for _, track, box, score, lag in rows[begin:end].tolist():
            face = SeenFace(track, box, lag=lag)
            face.mark(score, THRESHOLD, was_speaking[track])
            was_speaking[track] = face.speaking
            frame.faces.append(face)
        yield frame
