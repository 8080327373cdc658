import numpy as np
from scipy import stats

from facevoice.stats.intervals import bootstrap_interval


def mean_of(values):
    return lambda weights: values @ weights / weights.sum()


def test_matches_students_interval_over_the_groups_means():
    means = np.random.default_rng(0).normal(size=20)
    found = bootstrap_interval(
        mean_of(means.repeat(50)), np.arange(20).repeat(50), seed=0, draws=4000
    )
    np.testing.assert_allclose(found, stats.ttest_1samp(means, 0).confidence_interval(), atol=0.03)


def test_covers_the_truth_with_few_groups():
    samples = np.random.default_rng(1).normal(size=(200, 8))
    ends = [bootstrap_interval(mean_of(row), range(8), seed=0, draws=200) for row in samples]
    assert np.mean([low < 0 < high for low, high in ends]) > 0.9


def test_one_group_has_no_interval():
    found = bootstrap_interval(lambda weights: [1, 2, 3], ["a", "a"], seed=0)
    assert found.shape == (3, 2) and np.isnan(found).all()
