"""Who speaks when in one video or sound file, written to a folder."""

from contextlib import closing
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np

from facevoice.asd.data.sounds import STEP_SAMPLES
from facevoice.asd.detector import Detector
from facevoice.detect import results_folder, subtitles, video
from facevoice.detect.findings import Findings
from facevoice.detect.transcriber import Transcriber
from facevoice.detect.turn_files import write_turns
from facevoice.errors import InputError
from facevoice.face.tracker import FaceTracker
from facevoice.media.decode import Recording
from facevoice.media.sound import Sound
from facevoice.speakers.conversation import Conversation
from facevoice.speakers.scoring import RecordingScorer
from facevoice.speakers.speech import VoiceModels, heard_steps
from facevoice.speakers.turns import heard_turns, turns_of
from facevoice.voice.settings import SAMPLE_RATE
from facevoice.voice.signal import frame_levels, standard_gain
from facevoice.voice.speech import speech_in_blocks


@dataclass(frozen=True)
class Job:
    """What is done to each recording."""

    detector: Detector
    tracker: FaceTracker
    voices: VoiceModels | None
    """None if nothing later than the look-ahead may be used."""
    transcriber: Transcriber | None = None
    annotate: bool = True
    audio_track: int | None = None
    """Counted from 0."""


def detect_speakers(path: Path, out: Path, job: Job) -> Findings:
    """Write every result into `out`. Nothing appears there unless all of it is finished."""
    with Recording(path, job.audio_track) as recording:
        _check_streams(recording, job)
        has_picture = recording.video_stream is not None
        with (
            results_folder.new_results(out, path) as folder,
            closing(recording.sound()) as sound,
        ):
            speech = _find_speech(path, sound)
            found = Findings(speech / SAMPLE_RATE, recording.duration, has_picture)
            heard = heard_steps(speech, ceil(len(sound) / STEP_SAMPLES))
            if has_picture:
                scorer = RecordingScorer(job.detector, job.tracker, job.voices)
                video.score_faces(recording, sound, heard, scorer, found, folder)
            elif job.voices:
                found.conversation = Conversation.of({}, heard, sound.read, job.voices)
            if found.conversation:
                found.turns = turns_of(found.conversation.speakers)
            else:
                found.turns = heard_turns(found.marked)
            found.truncated = recording.truncated
            write_turns(found, path, folder, out)
            if job.annotate and found.in_view:
                video.write_annotated(path, job.audio_track, folder)
            if job.transcriber:
                subtitles.write_subtitles(job.transcriber, sound, found, folder)
            from facevoice.detect.timeline import draw_timeline

            draw_timeline(folder / "timeline.png", found)
    return found


def _check_streams(recording: Recording, job: Job) -> None:
    if recording.audio_stream is None:
        raise InputError(
            f"{recording.path}: it has no sound. Give a file in which speech is heard."
        )
    if recording.video_stream is None and job.voices is None:
        raise InputError(
            f"{recording.path}: it has no picture, and telling voices apart takes the whole file. "
            "Leave out --look-ahead."
        )


def _find_speech(path: Path, sound: Sound) -> np.ndarray:
    levels = [frame_levels(block, SAMPLE_RATE) for block in sound.blocks(0, len(sound))]
    if not (gain := standard_gain(np.concatenate([[0], *levels]))):
        raise InputError(
            f"{path}: its sound is silent. Give a file in which speech is heard, or name another "
            "of its tracks with --audio-track."
        )
    return speech_in_blocks(sound.blocks(0, len(sound)), gain)
