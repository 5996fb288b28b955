"""The totals of micro averages, for which every pair of a document and a label is one case."""

from functools import cached_property

import numpy as np

from icdbench.evaluation.block import Ranking
from icdbench.evaluation.influence import Influence
from icdbench.evaluation.kernels import walk_ranking, weighted_sum
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.tally import Contests, Curve

# Beyond both of these, draws of the micro ranking are worked out to first order.
EXACT_LABELS = 50
EXACT_PAIRS = 4_000_000


def is_exact(sample: Sample) -> bool:
    """Whether a `sample` is small enough for exact draws of its micro ranking."""
    labels = len(sample.columns)
    return labels <= EXACT_LABELS or labels * len(sample.group) <= EXACT_PAIRS


class Pairs:
    """All pairs of a `sample` in one ranking, which is built when a draw first needs it."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def curve(self, weights: np.ndarray) -> Curve:
        """The totals along the ranking, for `weights` of groups × draws."""
        group, labels = self.sample.group, len(self.sample.columns)
        pairs = labels * weighted_sum(np.ones(len(group)), group, weights)
        if is_exact(self.sample):
            totals = walk_ranking(*self._ranking, pairs, weights)
        else:
            totals = self._influence.totals(pairs, weights)
        return Curve(*totals[:, np.newaxis])

    @cached_property
    def _ranking(self) -> Ranking:
        whole = self.sample.block(slice(None))
        group = np.repeat(whole.group, whole.truth.shape[1])
        return Ranking.of(whole.truth.ravel(), whole.scores.ravel(), group)

    @cached_property
    def _influence(self) -> Influence:
        return Influence(self.sample)


class MicroTally:
    """A `Tally` with a single row, for all labels together.

    Parameters
    ----------
    pairs : Pairs
    weights : ndarray of uint8, of shape (groups, draws)
    """

    def __init__(self, pairs: Pairs, weights: np.ndarray) -> None:
        self.pairs, self.sample, self.weights = pairs, pairs.sample, weights

    @cached_property
    def positives(self) -> np.ndarray:
        return self._total(self.sample.confusion.positives)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.hits + self._total(self.sample.confusion.fp)

    @cached_property
    def hits(self) -> np.ndarray:
        return self._total(self.sample.confusion.tp)

    @cached_property
    def curve(self) -> Curve:
        return self.pairs.curve(self.weights)

    @property
    def contests(self) -> Contests:
        return self.curve.contests

    def _total(self, counts: np.ndarray) -> np.ndarray:
        return weighted_sum(counts, self.sample.group, self.weights)[np.newaxis]
