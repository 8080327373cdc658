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
from facevoice.speakers.marking import mark_faces
from facevoice.speakers.stream import Frame, SeenFace, SpeakerStream
from facevoice.speakers.turns import Turn, TurnTaker, as_rttm
from facevoice.speakers.utterances import find_utterances
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, standard_gain
from facevoice.voice.speech import SpeechDetector, segments_from

Item = TypeVar("Item")
COLUMNS = ["time", "track", "x1", "y1", "x2", "y2", "score", "speaking"]
_BATCH_SECONDS = 6.0
_FASTEST_RATE = 60


@dataclass(frozen=True)
class Findings:
    in_view: list[Turn]
    turns: list[Turn]
    speech: np.ndarray
    """(n, 2) seconds in which anyone is heard to speak."""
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
            stream = SpeakerStream(detector, tracker, _BATCH_SECONDS)
            # Closing waits for the decoding thread, which must not outlive the file.
            with closing(_score(recording, sound, stream)) as frames:
                taken = _write_scores(frames, folder / "scores.csv")
            if stream.seen == -np.inf:
                raise InputError(f"{video}: none of its frames decode. Check that it plays.")
            found = Findings(taken.in_view(), taken.turns(), speech, recording.truncated)
            (folder / "speakers.rttm").write_text(
                as_rttm(found.turns, video.stem), "utf-8", "replace"
            )
            if annotate and found.in_view:
                _write_annotated(video, folder)
            if transcriber:
                _write_subtitles(transcriber, sound, found, folder)
            from facevoice.detect.timeline import draw_timeline

            duration = max(recording.duration, stream.seen)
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
    listener = SpeechDetector()
    chances = [listener.feed(block * np.float32(gain)) for block in sound.blocks(0, len(sound))]
    return segments_from(np.concatenate(chances), len(sound)) / SAMPLE_RATE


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


def _score(recording: Recording, sound: Sound, stream: SpeakerStream) -> Generator[Frame]:
    with closing(_frames(recording, "scoring")) as frames:
        for time, rgb in frames:
            for block in sound.blocks(stream.samples_heard, round(time * SAMPLE_RATE)):
                stream.hear(block)
                yield from stream.release()
            stream.see(rgb, time)
    end = min(stream.samples_heard + round(stream.detector.look_ahead * SAMPLE_RATE), len(sound))
    stream.hear(sound.read(stream.samples_heard, max(end, stream.samples_heard)))
    yield from stream.release(last=True)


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
    cues = list(transcriber.cues(sound, find_utterances(found.speech, found.turns)))
    (folder / "subtitles.vtt").write_text(subtitles.as_webvtt(cues), "utf-8")
    (folder / "subtitles.srt").write_text(subtitles.as_srt(cues), "utf-8")
