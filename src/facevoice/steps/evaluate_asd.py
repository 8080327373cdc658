"""Score one speaker-detection model on the val split, and predict the test split."""

from pathlib import Path

import numpy as np
import pandas as pd

from facevoice.asd.data.ava_format import LABELS, POSITIVE, write_rows
from facevoice.asd.data.examples import assign_parts, make_examples
from facevoice.asd.data.store import TrackStore
from facevoice.asd.detector import load_detector
from facevoice.asd.evaluation.measures import TestedModel, measure
from facevoice.asd.evaluation.scoring import describe_frames, score_examples
from facevoice.asd.models.correlator import Correlator
from facevoice.asd.settings import AsdSettings
from facevoice.errors import TooLittleData
from facevoice.io.findings import FINDINGS, open_findings, read_findings


def _write_predictions(frames: pd.DataFrame, scores: np.ndarray, path: Path) -> None:
    write_rows(frames.assign(label=LABELS[POSITIVE], score=scores), path)


def _adopt_training(trained: Path, out: Path) -> int:
    """Take over the model and the tables that training wrote. Gives the epoch that it kept."""
    best_epoch = read_findings(trained)["best_epoch"]
    for path in trained.glob("[!.]*"):
        if path.name != FINDINGS:
            path.copy_into(out)
    return best_epoch


def run(
    *, store: list[Path], trained: list[Path], out: Path, settings: AsdSettings, seed: int
) -> None:
    tracks = TrackStore([index.parent for index in store])
    with open_findings(out) as findings:
        best_epoch = None if settings.checkpoint else _adopt_training(trained[0], out)
        model = settings.checkpoint or out / "model.safetensors"
        recipe = settings.recipe(settings.models[0])
        detector = load_detector(model.absolute(), settings.look_ahead, recipe.accelerator)
        scorer, look_ahead = detector.scorer, detector.look_ahead
        parts = assign_parts(tracks, settings, seed, training=False)

        if test := make_examples(parts["test"], seed):
            scores = detector.calibrate(score_examples(scorer, tracks, test, look_ahead))[0]
            _write_predictions(describe_frames(tracks, test), scores, out / "predictions_test.csv")
        if not parts["val"]["positives"].any():
            raise TooLittleData(
                "The test split has no labels, so there is only predictions_test.csv. "
                "Add a val split to measure precision."
            )
        val = make_examples(parts["val"], seed)
        frames = describe_frames(tracks, val)
        scores = detector.calibrate(score_examples(scorer, tracks, val, look_ahead, controls=True))
        floor = score_examples(Correlator(), tracks, val, look_ahead)[0]
        write_rows(frames, out / "truth.csv")
        _write_predictions(frames, scores[0], out / "predictions.csv")
        sound_feature = scorer.sound_feature(look_ahead)
        findings.update(
            model=TestedModel(detector.metadata, look_ahead, sound_feature, best_epoch),
            measures=measure(frames, scores, floor, seed),
            parts=parts,
            frames=frames[["group", "doubted", "speaking"]],
            settings=settings,
        )
