"""Arithmetic in which NaN stands for an undefined value."""

import numpy as np


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)
