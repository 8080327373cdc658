import numpy as np
import pytest
import torch

from facevoice.asd.data.examples import assign_parts, make_examples
from facevoice.asd.data.faces import LIP_POINTS, FaceTrack, describe_face, resample
from facevoice.asd.detector import load_detector
from facevoice.asd.evaluation.scoring import describe_frames, false_alarm_threshold, score_examples
from facevoice.asd.models import sync
from facevoice.asd.models.correlator import Correlator
from facevoice.asd.models.inputs import flow_features
from facevoice.asd.models.sync_network import SyncNetwork
from facevoice.asd.models.towers import EMBEDDING
from facevoice.asd.models.two_tower import TwoTower, VggTower
from facevoice.asd.settings import AsdSettings, SyncSettings
from facevoice.asd.training.augment import vary_crops
from facevoice.asd.training.fitting import train_model
from facevoice.asd.training.sync_batches import SyncBatches


def parameters(model):
    return sum(weight.numel() for weight in model.parameters() if weight.requires_grad)


def test_sizes():
    assert parameters(TwoTower()) == 31_412_866
    assert 0.9e6 < parameters(SyncNetwork("large")) < 1.1e6


@pytest.mark.parametrize(("blocks", "trainable"), [(0, 14_714_688), (4, 7_079_424), (5, 0)])
def test_freezing(blocks, trainable):
    tower = VggTower()
    tower.freeze(blocks)
    assert parameters(tower) == trainable


def test_a_closed_gate_shuts_the_face_out():
    model = TwoTower("gate").eval()
    torch.nn.init.zeros_(model.gate.weight)
    crops, mfcc = 255 * torch.rand(2, 112, 112), torch.randn(1, 299, 13).expand(2, -1, -1)
    for bias, same in ((0, False), (50, True)):
        torch.nn.init.constant_(model.gate.bias, bias)
        assert torch.allclose(*model(crops, mfcc), atol=1e-6) == same


def test_numpy_and_torch_judge_alike():
    torch.manual_seed(0)
    weights = SyncNetwork().state_dict()
    lips, mouths = torch.randn(2, 60, 54) / 40, 255 * torch.rand(2, 60, 12, 16)
    seen, sounds = torch.rand(2, 60, 1).round(), {"mel": 80, "whisper": 385}
    sounds = {feature: torch.randn(2, 60, width) for feature, width in sounds.items()}

    def cues(xp, convert):
        own = {name: convert(value) for name, value in weights.items()}
        views = (sync.View(convert(values), convert(seen)) for values in (lips, mouths))
        yield from sync.read_face(xp, own, sync.face_views(xp, *views))
        for feature, rows in sounds.items():
            yield from sync.read_sound(xp, own, feature, convert(rows))

    for ours, theirs in zip(cues(np, torch.Tensor.numpy), cues(torch, torch.clone), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_flow_tells_a_mouth_that_opens_from_one_that_only_moves():
    rows = np.arange(12.0)[:, None].repeat(16, axis=1)

    def flow(upper, lower):
        frames = [
            200
            - 120 * np.exp(-((rows - 2 - a) ** 2) / 3)
            - 120 * np.exp(-((rows - 9 - b) ** 2) / 3)
            for a, b in ((0, 0), (upper, lower))
        ]
        return flow_features(np, np.array([frames]))[0, 1, :6].reshape(3, 2)

    opens, nods = flow(-0.3, 0.3), flow(0.3, 0.3)
    assert (opens[0] * opens[2] < 0).all() and np.ptp(opens) > 4 * np.ptp(nods[[0, 2]])


def test_augmentation_is_the_same_across_a_track():
    torch.manual_seed(0)
    crops = (255 * torch.rand(1, 1, 112, 112)).expand(64, 3, -1, -1)
    varied = vary_crops(crops)
    assert (varied == varied[:, :1]).all()
    for kind in (crops, crops.flip(-1)):
        assert 8 <= ((varied - kind).abs().amax(dim=(1, 2, 3)) < 0.1).sum() <= 24


def test_lips_ignore_place_size_and_roll():
    landmarks = np.random.default_rng(0).normal(size=(3, 68, 2))
    moved = 7 * landmarks @ [[0.6, 0.8], [-0.8, 0.6]] + 100
    lips = [describe_face(np.arange(3), points).lips for points in (landmarks, moved)]
    np.testing.assert_allclose(*lips, atol=1e-4)


def test_resampling_follows_timestamps_and_marks_gaps():
    times, values = np.array([0, 0.1, 0.2, 1.0, 1.1]), np.array([0, 1, 3, 5, np.nan])
    resampled, seen = resample(times, values, np.array([0.05, 0.2, 0.5, 1.0, 1.05]))
    assert resampled.tolist() == [0.5, 3, 0, 5, 0] and seen.ravel().tolist() == [1, 1, 0, 1, 0]


def test_the_correlator_is_pearsons_r_over_its_window():
    rng = np.random.default_rng(0)
    opening, lips = rng.normal(size=100), np.zeros((100, 54))
    lips[:, [2 * LIP_POINTS.index(point) + 1 for point in (65, 66, 67)]] = opening[:, None]
    energy = 10 * (opening + rng.normal(size=100))
    logits = Correlator().logits(FaceTrack(np.arange(100) / 25, lips), [energy[:, None]], 1.0)
    expected = np.corrcoef(opening[32:70], energy[32:70])[0, 1]
    assert logits[0, 50] / 5 == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("size", "precision"), [("small", "32-true"), ("large", "bf16-mixed")])
def test_sync_trains_to_the_same_bytes_and_scores_faces_without_a_mesh(
    store, tmp_path, size, precision
):
    recipe = {"size": size, "max_epochs": 1, "batches_per_epoch": 2, "batch_frames": 150}
    settings = AsdSettings(sync=recipe | {"precision": precision})
    parts = assign_parts(store, settings, 0)
    for name in "ab":
        train_model("sync", store, parts, settings, seed=0, path=tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()

    assert np.isnan(store.read(0, "lips")).all()
    scorer, val = load_detector(tmp_path / "a").scorer, make_examples(parts["val"], 0)
    for look_ahead in (1.0, np.inf):
        logits = score_examples(scorer, store, val, look_ahead, controls=True)
        assert logits.shape == (4, parts["val"]["times_rows"].sum()) and np.isfinite(logits).all()


def test_clarity_that_has_sunk_to_nothing_is_pulled_back_up(store):
    torch.manual_seed(0)
    model, rng = SyncNetwork(), np.random.default_rng(0)
    model.face["last"].bias.data[EMBEDDING] = -9
    batches = SyncBatches(store, store.tracks, SyncSettings(batch_frames=150))
    batch = batches.load(batches.plan(rng)[0], rng)
    batches.loss(model, {name: torch.as_tensor(x) for name, x in batch.items()}).backward()
    assert model.face["last"].bias.grad[EMBEDDING] < -1


def test_a_threshold_can_be_set_by_its_false_alarms(store):
    settings = AsdSettings(false_alarms=0.25, pick_on="val")
    parts = assign_parts(store, settings, 0)

    class Clock(Correlator):
        def logits(self, face, sounds, look_ahead):
            return face.times[None]

    swapped = describe_frames(store, make_examples(parts["pick"], 0)).query("swapped_speech")
    threshold = false_alarm_threshold(Clock(), store, parts["pick"], 1.0, 0.25, seed=0)
    assert (swapped["frame_timestamp"] > threshold).mean() == pytest.approx(0.25, abs=0.15)
