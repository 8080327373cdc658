"""Taking each group's mean off its rows."""

import numpy as np
from scipy.sparse import csr_array

_ROWS_AT_ONCE = 2048


def centre_in_place(values: np.ndarray, groups: np.ndarray) -> None:
    """Subtract from each row its group's mean. NaN stays NaN, and counts towards no mean."""
    members = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    unknown = np.isnan(values)
    if unknown.any():
        means = members @ np.where(unknown, 0, values) / np.maximum(members @ ~unknown, 1)
    else:
        means = members @ values / members.sum(axis=1)[:, None]
    for start in range(0, len(values), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        values[part] -= means[groups[part]]
    # A column that is constant within each group must not leave rounding errors to be learned.
    values[:, np.fmax.reduce(values) - np.fmin.reduce(values) < 1e-10 * np.abs(means).max(0)] *= 0
