"""`facevoice detect`: who speaks when in videos and sound files."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from facevoice.commands.speaker_options import add_speaker_options
from facevoice.errors import InputError

if TYPE_CHECKING:
    from facevoice.detect.recording import Job


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="facevoice detect",
        description="Find who speaks when. Faces are numbered, never identified.",
    )
    add = parser.add_argument
    add("recordings", type=Path, nargs="+", metavar="FILE|DIR", help="videos or sound files")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add(
        "--audio-track", type=int, metavar="N", help="from 1 (default: the one that a player plays)"
    )
    add("--no-video", action="store_true", help="don't write annotated.mp4, which takes longest")
    add_speaker_options(parser, look_ahead=None)
    add("--sound-models", type=Path, metavar="DIR", help="the sound models, if offline")
    add(
        "--subtitles",
        action="store_true",
        help="write subtitles and a transcript (needs the subtitles extra)",
    )
    add(
        "--whisper",
        default="openai/whisper-base",
        metavar="NAME|DIR",
        help="the model for subtitles (default: %(default)s)",
    )
    add(
        "--language",
        help="the language spoken, such as en (default: told for each utterance)",
    )
    return parser


def _prepare(given: argparse.Namespace) -> Job:
    from facevoice.asd.detector import load_detector
    from facevoice.detect.recording import Job
    from facevoice.detect.transcriber import Transcriber
    from facevoice.face.tracker import FaceTracker
    from facevoice.io.face_models import fetch_face_models
    from facevoice.io.sound_models import SEGMENTATION, SPEECH_ENCODER, VOICE_ENCODER
    from facevoice.speakers.speech import VoiceModels

    transcriber = Transcriber(given.whisper, given.language) if given.subtitles else None
    folder = given.sound_models
    encoder = folder and SPEECH_ENCODER.fetch(folder)
    detector = load_detector(given.model, given.look_ahead, speech_encoder=encoder)
    voices = None
    if given.look_ahead is None:
        voices = VoiceModels.load(VOICE_ENCODER.fetch(folder), SEGMENTATION.fetch(folder))
    tracker = FaceTracker(fetch_face_models(given.face_models))
    audio_track = None if given.audio_track is None else given.audio_track - 1
    return Job(detector, tracker, voices, transcriber, not given.no_video, audio_track)


def main(argv: list[str]) -> int:
    parser = _parser()
    given = parser.parse_args(argv)
    if given.audio_track is not None and given.audio_track < 1:
        parser.error("--audio-track is counted from 1")

    from threadpoolctl import threadpool_limits

    from facevoice.detect.findings import describe
    from facevoice.detect.inputs import find_recordings
    from facevoice.detect.recording import detect_speakers

    folders = find_recordings(given.recordings, given.out)
    job, failures = _prepare(given), 0
    for path, out in folders.items():
        if len(folders) > 1:
            print(f"\n{path}", flush=True)
        try:
            # The matrices are small, and idle BLAS threads would spin on the decoder's core.
            with threadpool_limits(1, "blas"):
                found = detect_speakers(path, out, job)
        except InputError as error:
            print(f"facevoice detect: {error}", file=sys.stderr)
            failures += 1
            continue
        if found.truncated:
            print(f"{path} is cut short. The part that is there was scored.", file=sys.stderr)
        print(*describe(found), f"Results: {out}", sep="\n")
    if failures and len(folders) > 1:
        print(f"{failures} of {len(folders)} files have no results: see above.", file=sys.stderr)
    return int(failures > 0)
