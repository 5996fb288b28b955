"""DeLong's test of two AUROCs on the same independent documents."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from icdbench.stats.differences import StudentDifference


class Placements(NamedTuple):
    """For each document, the share of the other class that it is correctly ordered against."""

    positives: np.ndarray
    negatives: np.ndarray

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray) -> "Placements":
        positives, negatives = scores[truth], scores[~truth]
        return cls(_share_below(negatives, positives), 1 - _share_below(positives, negatives))

    @property
    def auroc(self) -> float:
        return float(self.positives.mean())

    @property
    def variance(self) -> float:
        return float(sum(side.var(ddof=1) / len(side) for side in self))


def delong(a: Placements, b: Placements) -> StudentDifference:
    """The paired test; undefined with fewer than two documents of either class."""
    test = "paired DeLong test"
    if min(map(len, a)) < 2:
        return StudentDifference(test, nan, nan, nan)
    paired = Placements(a.positives - b.positives, a.negatives - b.negatives)
    return StudentDifference(test, a.auroc, b.auroc, sqrt(paired.variance))


def _share_below(others: np.ndarray, scores: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    twice = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return twice / max(2 * len(others), 1)
