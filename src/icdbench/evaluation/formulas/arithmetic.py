"""Arithmetic in which NaN stands for an undefined value."""

import numpy as np


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def defined_mean(values: np.ndarray) -> np.ndarray:
    """The mean of each column's defined values, or NaN where it has none."""
    return ratio(np.nansum(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0))
