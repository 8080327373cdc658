"""Scoring one face track against a sound, with any checkpoint."""

from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from facevoice.asd.data.faces import (
    LIP_POINTS,
    RATE,
    FaceTrack,
    describe_face,
    squares_around,
    step_times,
)
from facevoice.asd.data.sounds import SoundFeatures, silence
from facevoice.asd.lag import LONGEST_LAG
from facevoice.asd.models import sync
from facevoice.asd.models.correlator import Correlator
from facevoice.asd.models.scorer import Scorer
from facevoice.asd.models.sync_scorer import CropReader, SyncScorer
from facevoice.asd.models.sync_v1 import SyncV1Scorer
from facevoice.asd.settings import CHECKPOINT_KIND
from facevoice.errors import InputError
from facevoice.face.geometry import CROP_SIZE
from facevoice.io.checkpoints import load_checkpoint, read_checkpoint
from facevoice.io.sound_models import Weights

THRESHOLD = 0.5
"""A face speaks where its score is at least this. Each checkpoint's scores are calibrated to it."""
SHORTEST_LOOK_AHEAD = 0.2
HISTORY = (sync.MEMORY + LONGEST_LAG + 2) / RATE
"""Seconds before a frame that any model reads in order to score it."""
SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Detector:
    scorer: Scorer
    look_ahead: float
    """Seconds after a frame that its score depends on; infinite where that is the whole track."""
    metadata: dict[str, Any]
    features: SoundFeatures

    @property
    def needs_crops(self) -> bool:
        """Whether it can't do without crops. The small `sync` is only better with them."""
        return "crops" in self.scorer.pixels

    @property
    def reads_crops(self) -> bool:
        return bool(self.scorer.pixels)

    def calibrate(self, logits: np.ndarray) -> np.ndarray:
        """Scores from 0 to 1, with the threshold that was picked for this look-ahead at 0.5."""
        if self.look_ahead == inf:
            threshold = self.metadata["whole_track_threshold"]
        else:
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
        feature = self.scorer.sound_feature(self.look_ahead)
        sound = self.features(feature, audio, audio_start, step_times(face.times))
        return self.calibrate(self.scorer.logits(face, [sound], self.look_ahead)[0])


def build_network(metadata: dict[str, Any]) -> Any:
    """The untrained torch module that a checkpoint's metadata describes."""
    if metadata["model"] == "sync":
        from facevoice.asd.models.sync_network import SyncNetwork

        return SyncNetwork(metadata["size"])
    from facevoice.asd.models.two_tower import TwoTower

    return TwoTower(metadata["fusion"], vgg=metadata["model"] == "transfer")


def _on_device(network: Any, accelerator: str) -> Any:
    import torch

    if accelerator == "gpu" and not torch.cuda.is_available():
        raise InputError("The settings ask for a GPU, and torch finds none. Set accelerator=cpu.")
    return network.to("cuda" if accelerator == "gpu" else "cpu")


def _load_crop_reader(path: Path, accelerator: str) -> CropReader:
    from facevoice.asd.models.face_network import FaceNetwork

    network, _ = load_checkpoint(path, CHECKPOINT_KIND, lambda _: FaceNetwork(), part="crops.")
    return _on_device(network, accelerator).read


def _try_out(detector: Detector, path: Path) -> None:
    """Score a blank face, so that weights that don't fit show before any long work."""
    times, scorer, look_ahead = np.zeros(1), detector.scorer, detector.look_ahead
    blank = np.zeros((1, CROP_SIZE, CROP_SIZE), np.uint8)
    face = FaceTrack(times, np.zeros((1, 2 * len(LIP_POINTS))), None, blank)
    sound = silence(scorer.sound_feature(look_ahead), times)
    with suppress(KeyError, TypeError, ValueError, IndexError):
        if np.isfinite(detector.calibrate(scorer.logits(face, [sound], look_ahead))).all():
            return
    raise InputError(f"{path}: its weights don't fit its model. Copy it again, or train it anew.")


def load_detector(
    model: Path | str | None = None,
    look_ahead: float | None = None,
    accelerator: str = "cpu",
    *,
    speech_encoder: Weights | None = None,
) -> Detector:
    """A checkpoint from the pipeline, or by name the shipped `sync` (the default) or `correlator`.

    `look_ahead` is in seconds, from 0.2. It defaults to all that the model can use, which for
    `sync` is the whole track. That needs the `speech_encoder`, which is fetched if none is given.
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
    elif metadata.get("model") == "sync":
        is_large = metadata.get("size") == "large"
        read_crops = _load_crop_reader(path, accelerator) if is_large else None
        is_version_1 = "whole_track_threshold" not in metadata
        scorer = (SyncV1Scorer if is_version_1 else SyncScorer)(weights, read_crops)
    else:
        scorer = _on_device(load_checkpoint(path, CHECKPOINT_KIND, build_network)[0], accelerator)
    if look_ahead is None:
        look_ahead = scorer.look_aheads[-1]
    else:
        look_ahead = min(look_ahead, max(limit for limit in scorer.look_aheads if limit < inf))
    detector = Detector(scorer, look_ahead, metadata, SoundFeatures(speech_encoder))
    _try_out(detector, path)
    return detector
