"""`facevoice live`: who speaks, from a webcam, in the browser."""

import argparse

from facevoice.commands.speaker_options import add_speaker_options


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="facevoice live",
        description="Serve a page on this machine that marks who speaks. Nothing is recorded.",
    )
    parser.add_argument("--port", type=int, default=8765, help="default: 8765; 0 picks a free one")
    add_speaker_options(parser, look_ahead=0.2)
    given = parser.parse_args(argv)
    if not 0 <= given.port <= 65535:
        parser.error("--port must be from 0 to 65535")

    from threadpoolctl import threadpool_limits

    from facevoice.asd.detector import load_detector
    from facevoice.face.tracker import FaceTracker
    from facevoice.io.face_models import fetch_face_models
    from facevoice.live.server import make_app, serve

    detectors = {
        "trained": load_detector(given.model, given.look_ahead),
        "correlator": load_detector("correlator", given.look_ahead),
    }
    tracker = FaceTracker(fetch_face_models(given.face_models))
    with threadpool_limits(1, "blas"):
        serve(make_app(detectors, tracker), given.port)
