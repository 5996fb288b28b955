"""Predicted probabilities, binned and set against the truth."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

BINS = 10
_MOST_VOTE_SHARES = 6  # of five voters


class Reliability(NamedTuple):
    """For each bin, its pairs of document and label, their mean score, and the share positive."""

    counts: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    brier: float

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return float(np.average(np.abs(self.predicted - self.observed), weights=self.counts))


def reliability(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> Reliability | None:
    """None where the scores are margins or votes. A run does not say, so their values do.

    Parameters
    ----------
    blocks : iterable of (ndarray of bool, ndarray)
        The truth and the scores, a piece at a time.
    """
    counts, positives = np.zeros(BINS, int), np.zeros(BINS, int)
    sums, squared_error = np.zeros(BINS), 0.0
    distinct = np.empty(0)
    for truth, block in blocks:
        scores, is_true = block.ravel(), truth.ravel()
        if scores.min() < -1e-6 or scores.max() > 1 + 1e-6:
            return None
        if len(distinct) <= _MOST_VOTE_SHARES:
            distinct = np.union1d(distinct, scores)
        bins = np.minimum((scores * BINS).astype(np.intp), BINS - 1)
        counts += np.bincount(bins, minlength=BINS)
        positives += np.bincount(bins[is_true], minlength=BINS)
        sums += np.bincount(bins, scores, BINS)
        squared_error += float(np.sum((scores - is_true) ** 2))
    if len(distinct) <= _MOST_VOTE_SHARES:
        return None
    sizes = np.maximum(counts, 1)
    return Reliability(counts, sums / sizes, positives / sizes, squared_error / counts.sum())
