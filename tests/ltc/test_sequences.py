import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facevoice.ltc.sequences import batches_by_length


@given(st.lists(st.integers(1, 500), max_size=200), st.integers(1, 9), st.booleans())
def test_batches_hold_each_wanted_sequence_once(lengths, size, shuffled):
    wanted = np.arange(len(lengths))[::2]
    rng = np.random.default_rng(0) if shuffled else None
    batches = batches_by_length(wanted, np.array(lengths), size, rng)
    assert sorted(index for batch in batches for index in batch) == wanted.tolist()
    assert len(batches) == -(-len(wanted) // size)


def test_batches_need_little_padding_and_change_each_epoch():
    rng = np.random.default_rng(0)
    lengths = rng.integers(50, 1000, 2048)
    first, second = (batches_by_length(np.arange(2048), lengths, 32, rng) for _ in range(2))
    assert sum(32 * lengths[batch].max() for batch in first) < 1.15 * lengths.sum()
    assert not set(map(frozenset, first)) & set(map(frozenset, second))
