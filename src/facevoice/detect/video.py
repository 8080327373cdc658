"""Who speaks when in a video file, written to a folder."""

import csv
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from facevoice.asd.detector import Detector
from facevoice.detect import subtitles
from facevoice.detect.annotated_video import AnnotatedVideo
from facevoice.errors import InputError
from facevoice.face.tracker import FaceTracker
from facevoice.media.decode import Recording
from facevoice.media.sound import Sound
from facevoice.speakers.frames import Frame, SeenFace
from facevoice.speakers.marking import mark_faces
from facevoice.speakers.scoring import RecordingScorer
from facevoice.speakers.turns import Turn, TurnTaker, as_rttm
from facevoice.speakers.utterances import find_utterances
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, standard_gain
from facevoice.voice.speech import speech_in_blocks

Item = TypeVar("Item")
COLUMNS = ["time", "track", "x1", "y1", "x2", "y2", "score", "speaking"]
_FASTEST_RATE = 60


@dataclass(frozen=True)
class Findings:
    in_view: list[Turn]
    turns: list[Turn]
    speech: np.ndarray
    """(n, 2) seconds in which anyone is heard to speak."""
    lag: float | None
    """Seconds by which most of the sound is late, if that can be told."""
    truncated: bool


def detect_speakers(
    video: Path,
    out: Path,
    detector: Detector,
    tracker: FaceTracker,
    *,
    annotate: bool = True,
    transcriber: subtitles.Transcriber | None = None,
) -> Findings:
    """Write every result into `out`. Nothing appears there unless all of it is finished."""
    if video.resolve() == (out / "annotated.mp4").resolve() and annotate:
        raise InputError(f"{video} would be overwritten. Give another folder to --out.")
    with Recording(video) as recording, closing(_usable_sound(recording)) as sound:
        speech = _find_speech(video, sound)
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-", dir=out) as temporary:
            folder = Path(temporary)
            scorer = RecordingScorer(detector, tracker)
            # Closing waits for the decoding thread, which must not outlive the file.
            with closing(_frames(recording, "scoring")) as pictures:
                taken = _write_scores(scorer.frames(pictures, sound), folder / "scores.csv")
            if taken.last_time is None:
                raise InputError(f"{video}: none of its frames decode. Check that it plays.")
            found = Findings(
                taken.in_view(), taken.turns(), speech, scorer.lag, recording.truncated
            )
            _write_lags(found.turns, folder / "lags.csv")
            (folder / "speakers.rttm").write_text(
                as_rttm(found.turns, video.stem), "utf-8", "replace"
            )
            if annotate and found.in_view:
                _write_annotated(video, folder)
            if transcriber:
                _write_subtitles(transcriber, sound, found, folder)
            from facevoice.detect.timeline import draw_timeline

            duration = max(recording.duration, taken.last_time)
            draw_timeline(folder / "timeline.png", found.in_view, found.turns, speech, duration)
            for path in list(folder.iterdir()):
                path.replace(out / path.name)
    return found


def _usable_sound(recording: Recording) -> Sound:
    for stream, what in ((recording.video_stream, "picture"), (recording.audio_stream, "sound")):
        if stream is None:
            raise InputError(
                f"{recording.path}: it has no {what}. A speaker is found by matching lips with "
                "sound, so give a video that has both."
            )
    return recording.sound()


def _find_speech(video: Path, sound: Sound) -> np.ndarray:
    levels = [frame_levels(block, SAMPLE_RATE) for block in sound.blocks(0, len(sound))]
    if not (gain := standard_gain(np.concatenate([[0], *levels]))):
        raise InputError(
            f"{video}: its sound is silent. Give a video in which speech can be heard."
        )
    return speech_in_blocks(sound.blocks(0, len(sound)), gain) / SAMPLE_RATE


def _one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each fetched on another core while the one before is in use."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def _frames(recording: Recording, work: str) -> Generator[tuple[float, np.ndarray]]:
    look = "{desc}: {percentage:3.0f}%|{bar}| {n:.0f} of {total:.0f} s, {remaining} to go"
    total = max(recording.duration, 0.01)
    with tqdm(desc=work, total=total, bar_format=look, delay=1, mininterval=0.5) as bar:
        for time, rgb in _one_ahead(recording.frames(max_rate=_FASTEST_RATE)):
            bar.update(min(time, total) - bar.n)
            yield time, rgb
        bar.update(total - bar.n)


def _stamp(time: float) -> str:
    return f"{time:z.3f}"


def _write_scores(frames: Iterable[Frame], path: Path) -> TurnTaker:
    taken = TurnTaker()
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(COLUMNS)
        for frame in frames:
            taken.add(frame)
            for face in frame.faces:
                box = (f"{edge:.4f}" for edge in face.box)
                score = f"{face.score:.6f}"
                table.writerow([_stamp(frame.time), face.track, *box, score, int(face.speaking)])
    return taken


def _write_lags(turns: list[Turn], path: Path) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["start", "end", "track", "lag"])
        for turn in turns:
            lag = "" if turn.lag is None else _stamp(turn.lag)
            table.writerow([_stamp(turn.start), _stamp(turn.end), turn.track, lag])


def _write_annotated(source: Path, folder: Path) -> None:
    """A second pass, since holding frames back for their scores would take gigabytes at 4K."""
    with (
        (folder / "scores.csv").open(newline="") as file,
        Recording(source) as recording,
        closing(_frames(recording, "annotating")) as frames,
    ):
        scored = groupby(csv.DictReader(file), key=lambda row: row["time"])
        stamp, rows = next(scored)
        first = next(frames)
        with AnnotatedVideo(folder / "annotated.mp4", recording, first[1]) as video:
            for time, rgb in chain([first], frames):
                if stamp == _stamp(time):
                    mark_faces(rgb, list(map(_face_in, rows)))
                    stamp, rows = next(scored, ("", rows))
                video.add_frame(rgb, time)


def _face_in(row: dict[str, str]) -> SeenFace:
    box = np.array([row[edge] for edge in COLUMNS[2:6]], float)
    return SeenFace(int(row["track"]), box, speaking=row["speaking"] == "1")


def _write_subtitles(
    transcriber: subtitles.Transcriber, sound: Sound, found: Findings, folder: Path
) -> None:
    heard = [turn.as_heard() for turn in found.turns]
    cues = list(transcriber.cues(sound, find_utterances(found.speech, heard)))
    (folder / "subtitles.vtt").write_text(subtitles.as_webvtt(cues), "utf-8")
    (folder / "subtitles.srt").write_text(subtitles.as_srt(cues), "utf-8")
