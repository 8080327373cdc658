"""The passes over a video's frames: scoring its faces, and drawing the marks."""

import csv
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from facevoice.detect.annotated_video import AnnotatedVideo
from facevoice.detect.findings import Findings
from facevoice.detect.turn_files import stamp, write_table
from facevoice.errors import InputError
from facevoice.face.crops import Picture
from facevoice.media.decode import Recording
from facevoice.media.sound import Sound
from facevoice.speakers.frames import Frame, SeenFace
from facevoice.speakers.marking import mark_faces
from facevoice.speakers.scoring import RecordingScorer
from facevoice.speakers.turns import TurnTaker

COLUMNS = ["time", "track", "x1", "y1", "x2", "y2", "score", "speaking"]
_LEAST_RATE = 31  # So frames are skipped only above 60 a second.


def _one_ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each fetched on another core while the one before is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _frames(recording: Recording, work: str) -> Generator[tuple[float, Picture]]:
    look = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f} of {total:.0f} s, {remaining} to go"
    total = max(recording.duration, 0.01)
    with tqdm(desc=work, total=total, bar_format=look, delay=1, mininterval=0.5) as bar:
        for time, rgb in _one_ahead(recording.pictures(least_rate=_LEAST_RATE)):
            bar.update(min(time, total) - bar.n)
            yield time, rgb
        bar.update(total - bar.n)


def _score_rows(frames: Iterable[Frame], taken: TurnTaker) -> Iterator[list[object]]:
    for frame in frames:
        taken.add(frame)
        for face in frame.faces:
            box = (f"{edge:.4f}" for edge in face.box)
            yield [stamp(frame.time), face.track, *box, f"{face.score:.6f}", int(face.speaking)]


def score_faces(
    recording: Recording,
    sound: Sound,
    heard: np.ndarray,
    scorer: RecordingScorer,
    found: Findings,
    folder: Path,
) -> None:
    """Write `scores.csv` and `lags.csv`, and add to `found` what the picture shows."""
    taken = TurnTaker()
    # Closing waits for the decoding thread, which must not outlive the file.
    with closing(_frames(recording, "scoring")) as pictures:
        rows = _score_rows(scorer.frames(pictures, sound, heard), taken)
        write_table(folder / "scores.csv", COLUMNS, rows)
    if taken.last_time is None:
        raise InputError(f"{recording.path}: none of its frames decode. Check that it plays.")
    found.in_view, found.marked = taken.in_view(), taken.turns()
    found.conversation, found.lag = scorer.conversation, scorer.lag
    found.duration = max(found.duration, taken.last_time)
    lags = ((float(mark.start), float(mark.end), mark.track, mark.lag) for mark in found.marked)
    write_table(folder / "lags.csv", ["start", "end", "track", "lag"], lags)


def write_annotated(source: Path, audio_track: int | None, folder: Path) -> None:
    """A second pass, since holding frames back for their scores would take gigabytes at 4K."""
    with (
        (folder / "scores.csv").open(newline="") as file,
        Recording(source, audio_track) as recording,
        closing(_frames(recording, "annotating")) as pictures,
    ):
        scored = groupby(csv.DictReader(file), key=lambda row: row["time"])
        due, rows = next(scored)
        frames = ((time, np.ascontiguousarray(picture[:, :])) for time, picture in pictures)
        first = next(frames)
        with AnnotatedVideo(folder / "annotated.mp4", recording, first[1]) as video:
            for time, rgb in chain([first], frames):
                if due == stamp(time):
                    mark_faces(rgb, list(map(_face_in, rows)))
                    due, rows = next(scored, ("", rows))
                video.add_frame(rgb, time)


def _face_in(row: dict[str, str]) -> SeenFace:
    box = np.array([row[edge] for edge in COLUMNS[2:6]], float)
    return SeenFace(int(row["track"]), box, speaking=row["speaking"] == "1")
