"""One model, trained and then tested on every split."""

from pathlib import Path

import numpy as np
import pandas as pd

from facevoice.ltc.findings import Evaluation
from facevoice.ltc.networks import Network
from facevoice.ltc.scores import score
from facevoice.ltc.sequences import MfccSequences
from facevoice.ltc.settings import LtcSettings, ModelName
from facevoice.ltc.targets import Split
from facevoice.ltc.task import Labelling, log_probabilities, train_network


def evaluate(
    model: ModelName,
    windows: MfccSequences,
    clips: pd.DataFrame,
    splits: list[Split],
    settings: LtcSettings,
    *,
    seed: int,
    scratch: Path,
) -> tuple[Evaluation, list[Network]]:
    """A clip's probabilities are the mean over its windows, weighted by their frames of speech."""
    # Each window's row in `clips`, or -1 if its clip was left out.
    owners = pd.Index(clips["clip"]).get_indexer(windows.clips)
    labels = clips["label"].to_numpy(np.int64)[owners]
    classes = int(labels.max()) + 1
    probabilities = np.zeros((len(clips), classes))
    folds = np.zeros(len(clips), int)  # From 1; a clip that is never tested keeps 0.
    networks, fits = [], []
    for fold, split in enumerate(splits, 1):
        train, val, test = (
            np.flatnonzero(mask[owners] & (owners >= 0))
            for mask in (split.train, split.val, split.test)
        )
        task = Labelling(windows, labels, train, val, settings)
        network, fit = train_network(
            model, task, classes, seed=seed, scratch=scratch / f"{model}-{fold}"
        )
        weighted = np.exp(log_probabilities(network, windows, test)) * windows.lengths[test, None]
        np.add.at(probabilities, owners[test], weighted)
        folds[split.test] = fold
        networks.append(network)
        fits.append(fit)
    is_tested = folds > 0
    probabilities = probabilities[is_tested]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    tested = clips.assign(fold=folds)[is_tested].assign(predicted=probabilities.argmax(axis=1))
    truth, predicted = tested["label"].to_numpy(), tested["predicted"].to_numpy()
    scores = score(truth, predicted, tested["person"].to_numpy(), seed)
    learned = [network.learned() for network in networks]
    return Evaluation(model, learned, fits, tested, probabilities, scores), networks


def predictions_table(evaluation: Evaluation, classes: list[str]) -> pd.DataFrame:
    tested = evaluation.tested
    table = tested[["clip", "file", "person", "fold"]].assign(
        model=evaluation.model,
        true=tested["value"],
        predicted=np.array(classes)[tested["predicted"]],
    )
    names = [f"p_{name}" for name in classes]
    return table.join(pd.DataFrame(evaluation.probabilities.round(6), tested.index, names))
