import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from facevoice import InputError, average_precision
from facevoice.asd.evaluation.metrics import Ranking, f1_score

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=2, max_size=40).filter(
    lambda rows: len({label for label, _ in rows}) == 2
)


def official(labels, scores):
    """The official procedure, row by row."""
    ranked = [label for _, label in sorted(zip(scores, labels, strict=True), reverse=True)]
    precisions = [sum(ranked[: rank + 1]) / (rank + 1) for rank in range(len(ranked))]
    return np.mean([max(precisions[rank:]) for rank, label in enumerate(ranked) if label])


@pytest.mark.parametrize(
    ("labels", "scores", "expected"),
    [
        ([1, 0, 0, 1, 1], [0.9, 0.8, 0.7, 0.6, 0.5], 11 / 15),
        ([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1], 5 / 6),
        ([1, 0, 1, 0], [0.9, 0.5, 0.5, 0.1], 5 / 6),
        ([1, 0, 0, 0, 1], [3] * 5, 0.4),
        ([2, 1], [np.inf, -np.inf], 0.5),
    ],
)
def test_worked_examples(labels, scores, expected):
    assert average_precision(labels, scores) == pytest.approx(expected)


@given(ROWS, st.randoms())
def test_equals_the_official_value_on_distinct_scores(rows, random):
    labels, scores = [label for label, _ in rows], random.sample(range(100), len(rows))
    assert average_precision(labels, scores) == pytest.approx(official(labels, scores), abs=1e-12)


@given(ROWS, st.randoms())
def test_row_order_never_matters(rows, random):
    shuffled = random.sample(rows, len(rows))
    assert average_precision(*np.transpose(rows)) == average_precision(*np.transpose(shuffled))


@given(ROWS, st.randoms())
def test_weights_count_as_repeated_rows(rows, random):
    labels, scores = np.transpose(rows)
    weights = np.array([random.randint(1, 3) for _ in rows])
    ranking, repeated = Ranking(labels, scores), (labels.repeat(weights), scores.repeat(weights))
    assert ranking.average_precision(weights) == pytest.approx(average_precision(*repeated))
    assert ranking.auc(weights) == pytest.approx(sklearn.roc_auc_score(*repeated))


@given(ROWS, st.randoms())
def test_precision_meets_recall_at_the_threshold(rows, random):
    labels, scores = np.transpose(rows)[0], np.array(random.sample(range(100), len(rows)))
    called = scores >= Ranking(labels, scores).break_even()
    assert sklearn.precision_score(labels, called) == sklearn.recall_score(labels, called)
    assert f1_score(labels == 1, called) == pytest.approx(sklearn.f1_score(labels, called))


@pytest.mark.parametrize(
    ("labels", "scores", "cause"),
    [
        ([0, 0], [1, 2], "No label"),
        ([1], [np.nan], "NaN"),
        ([1, 0], [1], "one score"),
        ([3], [1], "must"),
    ],
)
def test_refuses(labels, scores, cause):
    with pytest.raises(InputError, match=cause):
        average_precision(labels, scores)
