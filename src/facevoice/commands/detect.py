"""`facevoice detect`: who speaks when in a video."""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

from facevoice.commands.speaker_options import add_speaker_options

_MOST_LISTED = 10


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="facevoice detect",
        description="Find who speaks when. Faces are numbered, never identified.",
    )
    add = parser.add_argument
    add("video", type=Path)
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--no-video", action="store_true", help="don't write annotated.mp4, which takes longest")
    add_speaker_options(parser, look_ahead=None)
    add("--sound-models", type=Path, metavar="DIR", help="Whisper tiny, if the hub is out of reach")
    add("--subtitles", action="store_true", help="write WebVTT and SRT (needs the subtitles extra)")
    add(
        "--whisper",
        default="openai/whisper-base",
        metavar="NAME|DIR",
        help="the model for subtitles (default: %(default)s)",
    )
    add(
        "--language",
        help="the language spoken, such as en (default: told from the longest utterance)",
    )
    return parser


def _describe_lag(lag: float) -> str:
    milliseconds = round(abs(lag) * 100) * 10
    if not milliseconds:
        return "Lag: the sound is in step with the lips."
    side = "late" if lag > 0 else "early"
    return f"Lag: the sound is {milliseconds} ms {side}, and that is allowed for."


def main(argv: list[str]) -> None:
    given = _parser().parse_args(argv)

    from threadpoolctl import threadpool_limits

    from facevoice.asd.detector import load_detector
    from facevoice.detect.subtitles import Transcriber
    from facevoice.detect.video import detect_speakers
    from facevoice.face.tracker import FaceTracker
    from facevoice.io.face_models import fetch_face_models
    from facevoice.io.sound_models import fetch_speech_encoder
    from facevoice.media.decode import check_file

    check_file(given.video)
    encoder = given.sound_models and fetch_speech_encoder(given.sound_models)
    detector = load_detector(given.model, given.look_ahead, speech_encoder=encoder)
    tracker = FaceTracker(fetch_face_models(given.face_models))
    transcriber = Transcriber(given.whisper, given.language) if given.subtitles else None
    # The matrices are small, and idle BLAS threads would spin on the decoder's core.
    with threadpool_limits(1, "blas"):
        found = detect_speakers(
            given.video,
            given.out,
            detector,
            tracker,
            annotate=not given.no_video,
            transcriber=transcriber,
        )

    if found.truncated:
        print(f"{given.video} is cut short. The part that is there was scored.", file=sys.stderr)
    if not found.in_view:
        print(
            f"No face was found in {given.video}, so nobody is marked. A face must be upright, "
            "and at least 5% of the frame's longer side."
        )
    elif not len(found.speech):
        print(f"No speech was heard in {given.video}.")
    if found.lag is not None:
        print(_describe_lag(found.lag))
    spoken: dict[int | None, float] = defaultdict(float)
    for turn in found.turns:
        spoken[turn.track] += turn.end - turn.start
    for track in sorted(spoken, key=spoken.__getitem__, reverse=True)[:_MOST_LISTED]:
        print(f"Track {track} speaks for {spoken[track]:.1f} s.")
    tracks = len({span.track for span in found.in_view})
    print(f"Tracks: {tracks}, of which {len(spoken)} speak. Results: {given.out}")
