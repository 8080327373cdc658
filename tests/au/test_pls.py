import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression

from facevoice import InputError, fit_pls
from facevoice.au.pls import Moments, find_components


def sample(seed=0, rows=400, inputs=20):
    rng = np.random.default_rng(seed)
    x = (rng.random((rows, inputs)) < rng.uniform(0.1, 0.5, inputs)) * rng.random((rows, inputs))
    effects = rng.normal(size=(inputs, 136)) * np.geomspace(6, 0.5, inputs)[:, None]
    return x, 100 + x @ effects + rng.normal(size=(rows, 136))


def converged(x, y, components, **options):
    return PLSRegression(components, max_iter=100_000, tol=1e-22, **options).fit(x, y)


@pytest.mark.parametrize("components", [1, 3, 8, 20])
def test_predictions_and_scores_equal_scikit_learns(components):
    (x, y), (unseen, _) = sample(), sample(1)
    ours, theirs = fit_pls(x, y, components), converged(x, y, components)
    assert np.abs(ours.predict(unseen) - theirs.predict(unseen)).max() < 1e-6 * y.std(axis=0).min()
    np.testing.assert_allclose(ours.transform(unseen), theirs.transform(unseen), atol=1e-6)


@pytest.mark.parametrize("components", [4, 17, 20])
def test_constant_and_collinear_columns(components):
    x, y = sample()
    x[:, 0], x[:, 1], x[:, 2], y[:, 5] = 0.1, x[:, 3], x[:, 4] - 2 * x[:, 5], 0.3
    ours = fit_pls(x, y, components)
    # scikit-learn fits rounding errors past the rank of 17, and in a constant that isn't zero.
    x_zeroed = x * (np.arange(20) > 0)
    expected = converged(x_zeroed, y * (np.arange(136) != 5), min(components, 17)).predict(x_zeroed)
    expected[:, 5] = 0.3
    assert np.abs(ours.predict(x) - expected).max() < 1e-6 * y.std(axis=0).mean()
    assert not ours.coef_[:, 0].any()


@given(seed=st.integers(0, 99), rows=st.integers(12, 600), offset=st.sampled_from([0, 1e7]))
def test_all_components_are_least_squares(seed, rows, offset):
    x, y = sample(seed, rows, inputs=4)
    design = np.column_stack([x, np.ones(rows)])
    expected = design @ np.linalg.lstsq(design, y)[0]
    np.testing.assert_allclose(fit_pls(x, y + offset, 4).predict(x) - offset, expected, atol=1e-6)


def test_errors_from_cross_products_equal_those_from_predictions():
    (x, y), (x_test, y_test) = sample(inputs=5), sample(1, inputs=5)
    training = Moments.of(x, y)
    components = find_components(training, 5, standardise=False)
    errors = components.squared_errors(Moments.of(x_test, y_test), training.x_mean, training.y_mean)
    predictions = [converged(x, y, count, scale=False).predict(x_test) for count in range(1, 6)]
    np.testing.assert_allclose(errors, [((p - y_test) ** 2).sum() for p in predictions])


def test_named_columns_and_landmarks_as_points():
    x, y = sample(inputs=2)
    named = pd.DataFrame(x, columns=["AU06", "AU12"])
    model = fit_pls(named, np.stack([y[:, :68], y[:, 68:]], axis=2), 2)
    assert list(model.feature_names_in_) == ["AU06", "AU12"]
    np.testing.assert_allclose(model.predict(named), fit_pls(x, y, 2).predict(x))


def test_bad_arrays_are_refused():
    x, y = sample()
    with pytest.raises(InputError, match="same number of rows"):
        fit_pls(x, y[1:], 2)
    with pytest.raises(InputError, match="from 1 to 20"):
        fit_pls(x, y, 21)
    y[7, 3] = np.nan
    with pytest.raises(InputError, match="Row 7"):
        fit_pls(x, y, 2)
