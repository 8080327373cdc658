import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevoice.errors import TooLittleData
from facevoice.stats.splits import assign_folds, hold_out

people = st.lists(st.integers(0, 30), min_size=4).filter(lambda rows: len(set(rows)) >= 4)


@given(people, st.integers(2, 4), st.integers(0, 99))
def test_folds_keep_people_whole_and_are_even_in_every_stratum(rows, count, seed):
    rows = np.array(rows)
    folds = assign_folds(rows, count, seed=seed, strata=rows % 3)
    fold_of = dict(zip(rows, folds, strict=True))
    assert [fold_of[person] for person in rows] == list(folds)
    for strata in ({0, 1, 2}, {0}, {1}, {2}):
        chosen = np.array([fold for who, fold in fold_of.items() if who % 3 in strata], int)
        assert np.ptp(np.bincount(chosen, minlength=count)) <= 1


@given(people, st.floats(0.01, 0.99), st.integers(0, 99))
def test_a_hold_out_has_its_share_and_ignores_row_order(rows, share, seed):
    rows = np.array(rows).astype(str)
    held = hold_out(rows, share, seed=seed)
    inside, outside = set(rows[held]), set(rows[~held])
    assert inside and outside and not inside & outside
    assert abs(len(inside) - share * len(set(rows))) <= 1
    assert list(hold_out(rows[::-1], share, seed=seed)[::-1]) == list(held)


def test_a_stratified_hold_out_takes_from_every_stratum():
    rows = np.arange(40)
    held = [hold_out(rows, 0.2, seed=seed, strata=rows % 4) for seed in range(5)]
    assert all(list(np.bincount(rows[mask] % 4)) == [2] * 4 for mask in held)
    assert len({mask.tobytes() for mask in held}) == 5


@pytest.mark.parametrize("rows", [[], ["a", "a"]])
def test_too_few_groups(rows):
    with pytest.raises(TooLittleData, match="at least 2"):
        hold_out(rows, 0.2, seed=0, strata=rows)
