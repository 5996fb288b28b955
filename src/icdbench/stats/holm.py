"""Adjustment for a family of tests."""

import numpy as np
from numpy.typing import ArrayLike


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm-adjusted p-values. A NaN is a test not made: it stays NaN and is not counted."""
    # statsmodels has this too, but its call runs the garbage collector, and a report makes many.
    p = np.array(p_values, dtype=float)
    made = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[made] = np.minimum(np.maximum.accumulate(p[made] * np.arange(len(made), 0, -1)), 1)
    return p
