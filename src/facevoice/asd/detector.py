"""Scoring one face track against a sound, with any checkpoint."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facevoice.asd.data.faces import (
    CROP_SIZE,
    LIP_POINTS,
    FaceTrack,
    describe_face,
    squares_around,
    step_times,
)
from facevoice.asd.data.sounds import FEATURES
from facevoice.asd.models import sync
from facevoice.asd.models.correlator import Correlator
from facevoice.asd.models.scorer import Scorer
from facevoice.asd.models.sync_scorer import SyncScorer
from facevoice.asd.settings import CHECKPOINT_KIND
from facevoice.errors import InputError
from facevoice.io.checkpoints import load_checkpoint, read_checkpoint

THRESHOLD = 0.5
"""A face speaks where its score is at least this. Each checkpoint's scores are calibrated to it."""
SHORTEST_LOOK_AHEAD = 0.2
HISTORY = (sync.BASELINE + max(back for back, _ in sync.WINDOWS) + 2 * sync.FAR) / sync.RATE
"""Seconds before a frame that its score depends on."""
SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Detector:
    scorer: Scorer
    look_ahead: float
    """Seconds after a frame that its score depends on."""
    metadata: dict[str, Any]

    @property
    def needs_crops(self) -> bool:
        """Whether it can't do without crops. The small `sync` is only better with them."""
        return "crops" in self.scorer.pixels

    @property
    def reads_crops(self) -> bool:
        return bool(self.scorer.pixels)

    def calibrate(self, logits: np.ndarray) -> np.ndarray:
        """Scores from 0 to 1, with the threshold that was picked for this look-ahead at 0.5."""
        threshold = np.interp(self.look_ahead, *np.transpose(self.metadata["thresholds"]))
        return np.exp(-np.logaddexp(0, threshold - logits))

    def score(
        self,
        times: np.ndarray,
        landmarks: np.ndarray,
        audio: np.ndarray,
        *,
        audio_start: float = 0.0,
        boxes: np.ndarray | None = None,
        crops: np.ndarray | None = None,
    ) -> np.ndarray:
        """A score from 0 to 1 for each frame of one track.

        `times` are rising seconds at any rate, and `landmarks` (frames, 68, 2) are pixels, NaN
        where there is no mesh. `audio` is 16 kHz mono, and starts at `audio_start` on that clock.
        `boxes` and `crops` are the tracker's boxes and `grey_crop` of each.

        A stream can be scored in pieces that overlap by `HISTORY` before and `look_ahead` after.
        """
        times = np.asarray(times, float)
        if not len(times):
            return np.zeros(0)
        if np.shape(landmarks) != (len(times), 68, 2) or not (np.diff(times) > 0).all():
            raise InputError("Give rising times, and landmarks of the shape (frames, 68, 2).")
        if boxes is not None and crops is not None and self.reads_crops:
            squares = squares_around(np.asarray(boxes, float))
            face = describe_face(times, np.asarray(landmarks), squares, np.asarray(crops))
        else:
            face = describe_face(times, np.asarray(landmarks))
        return self.score_face(face, audio, audio_start)

    def score_face(
        self, face: FaceTrack, audio: np.ndarray, audio_start: float = 0.0
    ) -> np.ndarray:
        """As `score`, for a track that `describe_face` has been through already."""
        if self.needs_crops and face.crops is None:
            raise InputError(f"This {self.metadata['model']} model needs boxes and crops.")
        sound = FEATURES[self.scorer.hears](audio, audio_start, step_times(face.times))
        return self.calibrate(self.scorer.logits(face, [sound], self.look_ahead)[0])


def build_network(metadata: dict[str, Any]) -> Any:
    """The untrained torch module that a checkpoint's metadata describes."""
    if metadata["model"] == "sync":
        from facevoice.asd.models.sync_network import SyncNetwork

        return SyncNetwork(metadata["size"])
    from facevoice.asd.models.two_tower import TwoTower

    return TwoTower(metadata["fusion"], vgg=metadata["model"] == "transfer")


def _load_network(path: Path, accelerator: str) -> Any:
    import torch

    network, _ = load_checkpoint(path, CHECKPOINT_KIND, build_network)
    if accelerator == "gpu" and not torch.cuda.is_available():
        raise InputError("The settings ask for a GPU, and torch finds none. Set accelerator=cpu.")
    return network.to("cuda" if accelerator == "gpu" else "cpu")


def _try_out(detector: Detector, path: Path) -> None:
    """Score one blank frame, so that weights that don't fit show before any long work."""
    blank = np.zeros((1, CROP_SIZE, CROP_SIZE), np.uint8)
    face = FaceTrack(np.zeros(1), np.zeros((1, 2 * len(LIP_POINTS))), None, blank)
    sound = FEATURES[detector.scorer.hears](np.zeros(0), 0.0, face.times)
    with suppress(KeyError, TypeError, ValueError, IndexError):
        if np.isfinite(detector.calibrate(detector.scorer.logits(face, [sound], 1.0))).all():
            return
    raise InputError(f"{path}: its weights don't fit its model. Copy it again, or train it anew.")


def load_detector(
    model: Path | str | None = None, look_ahead: float | None = None, accelerator: str = "cpu"
) -> Detector:
    """A checkpoint from the pipeline, or by name the shipped `sync` (the default) or `correlator`.

    `look_ahead` is in seconds, from 0.2. It defaults to all that the model can use: 1 s for `sync`.
    The small `sync` and the correlator run without torch.
    """
    if look_ahead is not None and not look_ahead >= SHORTEST_LOOK_AHEAD:
        raise InputError(f"A look-ahead of {look_ahead} s is too short. Give at least 0.2.")
    shipped = model in (None, "sync", "correlator")
    path = SHIPPED / f"{model or 'sync'}.safetensors" if shipped else Path(str(model))
    weights, metadata = read_checkpoint(path, CHECKPOINT_KIND)
    scorer: Scorer
    if metadata.get("model") == "correlator":
        scorer = Correlator()
    elif metadata.get("size") == "small":
        scorer = SyncScorer(weights)
    else:
        scorer = _load_network(path, accelerator)
    detector = Detector(scorer, min(look_ahead or np.inf, scorer.look_aheads[-1]), metadata)
    _try_out(detector, path)
    return detector
