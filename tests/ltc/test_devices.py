"""The harness on other devices, with a task that another process can import."""

import numpy as np
import pytest
import torch

from facevoice.demo.sinusoids import Sinusoids
from facevoice.ltc.settings import LtcSettings
from facevoice.ltc.task import Labelling, log_probabilities, train_network

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
DATA, VAL = Sinusoids(800, np.random.default_rng(0)), np.arange(600, 800)


def train(model="ltc", scratch=None, **changes):
    settings = LtcSettings(**{"hidden_size": 32, "learning_rate": 0.02, "max_epochs": 8} | changes)
    task = Labelling(DATA, DATA.labels, np.arange(600), VAL, settings)
    network, fit = train_network(model, task, 4, seed=0, scratch=scratch)
    accuracy = np.mean(log_probabilities(network, DATA, VAL).argmax(1) == DATA.labels[VAL])
    assert accuracy == fit.history[fit.best_epoch - 1]["val_accuracy"] > 0.55
    return network, [row["train_loss"] for row in fit.history]


def test_two_processes_train_one_model():
    assert train(devices=2)[1] != train()[1]


@needs_gpu
@pytest.mark.parametrize("model", ["ltc", "gru"])
@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
def test_a_gpu_trains_as_the_cpu_does(model, precision):
    network, losses = train(model, accelerator="gpu", precision=precision, workers=1)
    assert network.mean.is_cuda
    np.testing.assert_allclose(losses[:2], train(model)[1][:2], rtol=0.05)


@needs_gpu
def test_a_gpu_resumes(tmp_path, monkeypatch):
    steps_left, loss = list(range(50)), Labelling.loss
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(Labelling, "loss", lambda *given: (steps_left.pop(), loss(*given))[1])
        train(scratch=tmp_path, accelerator="gpu", dropout=0.1)
    resumed = train(scratch=tmp_path, accelerator="gpu", dropout=0.1)[1]
    np.testing.assert_allclose(resumed, train(accelerator="gpu", dropout=0.1)[1], rtol=1e-4)
