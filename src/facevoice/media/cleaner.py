"""From one entry of a corpus to its cleaned clip."""

from contextlib import closing
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from facevoice.errors import InputError
from facevoice.face.landmark_files import read_landmark_file
from facevoice.face.mesh import SOURCE
from facevoice.face.tracker import FaceTracker
from facevoice.media.decode import Recording, check_file
from facevoice.media.duplicates import fingerprint
from facevoice.media.entries import Entry
from facevoice.media.face_frames import FaceFrames
from facevoice.media.photos import read_photo
from facevoice.media.reasons import Reason, UnusableFile
from facevoice.media.settings import MediaSettings
from facevoice.media.shards import Clip, Stretch
from facevoice.media.speech_windows import Span, SpeechWindows, seconds_in, spread, within
from facevoice.voice.settings import SAMPLE_RATE

MAX_FRAME_RATE = 30


class Cleaner:
    def __init__(self, face_models: Path, settings: MediaSettings) -> None:
        self._face_models, self._settings = face_models, settings

    @cached_property
    def _tracker(self) -> FaceTracker:
        return FaceTracker(self._face_models)

    def __call__(self, entry: Entry) -> Clip:
        """Never raises for a bad file: the clip's `reason` says what is lacking."""
        clip = Clip(entry.clip, {})
        faces = FaceFrames(self._settings, entry.selection.region)
        read = {"stream": self._stream, "photo": self._photo, "landmarks": self._landmarks}
        try:
            check_file(entry.path)
            reasons = read[entry.kind](entry, clip, faces)
        except UnusableFile as error:
            clip.stretches, reasons = [], [error.reason]
        except (InputError, OSError) as error:
            if isinstance(error, OSError) and error.filename != str(entry.path):
                raise  # A full disk is no fault of the recording.
            detail = str(error).replace(str(entry.path), "").strip(":,. ")
            clip.stretches, reasons = [], [Reason.UNREADABLE.because(detail)]
        clip.facts |= _measure(clip.stretches, faces)
        clip.facts["reason"] = "; ".join(filter(None, reasons)) or None
        clip.fingerprint = fingerprint(clip)
        return clip

    def _photo(self, entry: Entry, clip: Clip, faces: FaceFrames) -> list[str | None]:
        clip.stretches = [Stretch()]
        clip.facts |= {"kind": "photo", "landmark_source": SOURCE}
        self._tracker.reset()
        faces.track(clip.stretches[0], [(0.0, read_photo(entry.path))], self._tracker)
        return [faces.clean(), Reason.NO_AUDIO]

    def _landmarks(self, entry: Entry, clip: Clip, faces: FaceFrames) -> list[str | None]:
        found, part = read_landmark_file(entry.path), entry.selection
        times = found.times[found.frame]
        if part.region or ((part.start or part.end) and np.isnan(times).any()):
            detail = "a landmark file takes no region, and start and end need its timestamps"
            raise UnusableFile(entry.path, Reason.BAD_SELECTION, detail)
        rows = ~((times < (part.start or 0)) | (times >= (part.end or inf)))
        most = self._settings.max_windows * self._settings.window_seconds * MAX_FRAME_RATE
        rows &= found.frame % max(1, round(rows.sum() / most)) == 0
        clip.stretches = [Stretch(time=times[rows], landmarks=np.float32(found.landmarks[rows]))]
        clip.facts |= {"kind": "landmarks", "landmark_source": found.source}
        faces.frames = len(found.times)
        faces.add_landmarks(clip.stretches[0], found.frame[rows])
        return [faces.clean(), Reason.NO_AUDIO]

    def _stream(self, entry: Entry, clip: Clip, faces: FaceFrames) -> list[str | None]:
        part = entry.selection
        with Recording(entry.path) as recording, closing(recording.sound(part.channel)) as sound:
            clip.facts |= _describe(recording)
            start, end = part.start or 0, min(part.end or inf, recording.duration)
            if part.start and start >= end:
                detail = f"it ends at {recording.duration:.1f} s, correct the sheet's start"
                raise UnusableFile(entry.path, Reason.BAD_SELECTION, detail)
            first, last = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
            windows = SpeechWindows(sound, first, last, self._settings)
            if recording.video_stream:
                self._tracker.reset()
            for span in self._choose(windows):
                clip.stretches.append(stretch := windows.stretch(span))
                if recording.video_stream:
                    until = (first + span[1]) / SAMPLE_RATE
                    frames = recording.frames(stretch.start, until, MAX_FRAME_RATE)
                    faces.track(stretch, frames, self._tracker)

        no_speech = windows.why_none() if recording.audio_stream else Reason.NO_AUDIO
        cut = Reason.TRUNCATED.because(f"only {recording.duration:.1f} s decode, copy it again")
        return [
            cut if recording.truncated else None,
            faces.clean() if recording.video_stream else Reason.NO_VIDEO,
            None if any(len(stretch.windows) for stretch in clip.stretches) else no_speech,
        ]

    def _choose(self, windows: SpeechWindows) -> list[Span]:
        """All of a short recording; of a long one, spans spread over its fuller speech."""
        spans, most = windows.spans(), self._settings.max_windows
        if len(spans) <= most:
            return spans
        seconds = np.array([windows.speech_seconds(span) for span in spans])
        if not seconds.any():
            return spread(spans, most)
        least = min(seconds.max() / 2, np.sort(seconds[seconds > 0])[-most:][0])
        return spread([spans[at] for at in np.flatnonzero(seconds >= least)], most)


def _describe(recording: Recording) -> dict[str, Any]:
    facts: dict[str, Any] = {"kind": "audio", "duration": recording.duration}
    if video := recording.video_stream:
        codec = video.codec_context.codec.canonical_name
        facts |= {"kind": "video", "video_codec": codec, "landmark_source": SOURCE}
    if audio := recording.audio_stream:
        codec = audio.codec_context.codec.canonical_name
        facts |= {"audio_codec": codec, "sample_rate": audio.rate, "channels": audio.channels}
    return facts


def _measure(stretches: list[Stretch], faces: FaceFrames) -> dict[str, Any]:
    windows = [(stretch, window) for stretch in stretches for window in stretch.windows]
    frames_kept = sum(int(stretch.kept.sum()) for stretch in stretches)
    width, height = faces.size or (None, None)
    return {
        "has_face": frames_kept > 0,
        "has_speech": bool(windows),
        "width": width,
        "height": height,
        "frames_seen": faces.frames,
        "frames_usable": sum(int(stretch.usable.sum()) for stretch in stretches),
        "frames_kept": frames_kept,
        "windows": sum(len(stretch.windows) > 0 for stretch in stretches),
        "speech_seconds": sum(seconds_in(within(s.speech, window)) for s, window in windows),
    }
