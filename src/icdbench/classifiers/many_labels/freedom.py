"""How freely each label may use each feature.

A code is told by a few of the terms. One penalty for all of them spreads its weight over hundreds
that happen to be in its notes. So a term is penalised less, the more it changes the label's odds.
"""

import numpy as np

from icdbench.classifiers.many_labels.features import Features
from icdbench.classifiers.products import Csr, aligned_zeros, row_entries
from icdbench.compiling import kernel

_FLOOR = 0.08  # the freedom of a term that says nothing, beside squared log odds ratios
_SMOOTHING = 2.0  # rows added to each count
_DISCOUNT = 0.5  # rows taken from a surplus, which for a rare term is often chance


def find_freedom(features: Features, positive: np.ndarray, naive_bayes: bool = True) -> np.ndarray:
    """The inverse penalty of each weight, whatever the scale of the features.

    Parameters
    ----------
    features : Features
    positive : ndarray of bool, shape (rows, labels)
    naive_bayes : bool
        False gives every term the same freedom.

    Returns
    -------
    ndarray of float32, shape (features, labels)
        A row's mean squared length under these weights is 1. In a filled matrix, each column
        has an equal part of that.
    """
    freedom = aligned_zeros((len(features.mean), positive.shape[1]), np.float32)
    if features.centre is not None:
        varying = features.mean_square > 1e-12 * np.square(features.centre, dtype=float) + 1e-30
        freedom[varying] = 1 / (varying.sum() * features.mean_square[varying, None])
        return freedom

    if not naive_bayes:
        freedom[:] = 1 / max(features.mean_square.sum(), 1e-30)
        return freedom

    view = features.view
    rates = _count_together(view.csr, view.rows, positive, freedom) / np.float32(len(positive))
    _odds_ratios(freedom, features.frequency.astype(np.float32), rates)
    np.log(freedom, out=freedom)
    freedom *= freedom
    freedom += _FLOOR
    lengths = np.einsum("i,ij->j", features.mean_square.astype(np.float32), freedom)
    freedom /= np.maximum(lengths, 1e-30)
    return freedom


@kernel(nogil=True)
def _count_together(
    csr: Csr, rows: np.ndarray, positive: np.ndarray, out: np.ndarray
) -> np.ndarray:
    """Add the rows that have both a term and a label to `out`. Returns each label's rows."""
    totals = np.zeros(positive.shape[1], np.float32)
    for i in range(len(rows)):
        columns, values = row_entries(csr, rows[i])
        for label in range(positive.shape[1]):
            if positive[i, label]:
                totals[label] += 1
                for j in range(len(columns)):
                    out[columns[j], label] += np.float32(values[j] != 0)
    return totals


@kernel(nogil=True, error_model="numpy")
def _odds_ratios(together: np.ndarray, frequency: np.ndarray, rates: np.ndarray) -> None:
    """Replace each count by the label's odds given the term, over its odds by chance."""
    smoothing, discount = np.float32(_SMOOTHING), np.float32(_DISCOUNT)
    for term in range(len(frequency)):
        rows = frequency[term] + smoothing
        for label in range(len(rates)):
            expected = frequency[term] * rates[label]
            seen = together[term, label]
            seen = max(seen - discount, min(seen, expected))
            odds = (seen + smoothing) / (rows - seen)
            together[term, label] = odds * (rows - expected) / (expected + smoothing)
