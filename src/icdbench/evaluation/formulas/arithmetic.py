"""Arithmetic in which NaN stands for an undefined value."""

import numpy as np


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def mean_of_defined(values: np.ndarray) -> np.ndarray:
    """The mean along the first axis, leaving NaN out; NaN where nothing is left."""
    return ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))
