"""The micro ranking of very many pairs: its exact totals, and each draw's to first order.

No pair is kept. Only the positives' scores are thresholds that matter, so one pass counts the
pairs between them. A second adds up how fast the totals change with each document's weight.
"""

from functools import cached_property

import numpy as np

from icdbench.compiling import kernel
from icdbench.evaluation.formulas.arithmetic import ratio
from icdbench.evaluation.kernels import weighted_sum
from icdbench.evaluation.sample import Sample


class Influence:
    """The pairs of a `sample`, counted by level.

    From the lowest score up, level 2t + 1 is a tie with the t-th distinct score of a positive, and
    level 2t is all that lies just below it.
    """

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        scores = np.concatenate([block.scores[block.truth] for block in sample.document_blocks()])
        self.thresholds, tie = np.unique_inverse(scores.astype(float))
        self.positive_levels = 2 * tie + 1
        self.gold = sample.confusion.positives

        pairs = np.zeros(2 * len(self.thresholds) + 1)
        for block in sample.document_blocks():
            # As one long row, neighbouring scores are close, so each search is short.
            _count_levels(self._levels(block.scores.reshape(1, -1)), pairs)
        self.positives = np.bincount(self.positive_levels, minlength=len(pairs))
        self.negatives = pairs - self.positives
        self.negatives_above = _from_top(self.negatives) - self.negatives / 2
        self.retrieved = np.maximum(_from_top(pairs), 1)
        self.precision = _from_top(self.positives) / self.retrieved

    def totals(self, pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The fields of `Curve` × draws.

        Parameters
        ----------
        pairs : ndarray of shape (draws,)
            The number of pairs in each draw.
        weights : ndarray of uint8, of shape (groups, draws)
        """
        group = self.sample.group
        positives = weighted_sum(self.gold, group, weights)
        negatives = pairs - positives
        misordered, precision = self._means
        if (weights != 1).any():  # the value itself needs no second pass
            misordered = misordered + weighted_sum(self._slopes[0], group, weights)
            precision = precision + weighted_sum(self._slopes[1], group, weights)
        totals = [positives, negatives, misordered * positives * negatives, precision * positives]
        return np.array(totals)

    @cached_property
    def _means(self) -> tuple[np.ndarray, np.ndarray]:
        """The share of misordered pairs, and the average precision."""
        positives, negatives = self.positives.sum(), self.negatives.sum()
        misordered = ratio(np.sum(self.positives * self.negatives_above), positives * negatives)
        return misordered, ratio(np.sum(self.positives * self.precision), positives)

    @cached_property
    def _slopes(self) -> np.ndarray:
        """The derivatives of `_means` by each document's weight, which sum to 0: 2 × documents."""
        misordered, precision = self._means
        positives, negatives = max(self.positives.sum(), 1), max(self.negatives.sum(), 1)
        positives_below = np.cumsum(self.positives) - self.positives / 2
        # Any pair dilutes the precision of the positives at or below it; a positive adds a hit too.
        dilution = np.cumsum(self.positives * self.precision / self.retrieved)
        gain = np.cumsum(self.positives / self.retrieved) + self.precision - precision
        of_negative = [
            (positives_below / positives - misordered) / negatives,
            -dilution / positives,
        ]
        of_positive = [
            (self.negatives_above / negatives - misordered) / positives,
            (gain - dilution) / positives,
        ]

        # Take every pair for a negative, then put the few positives right.
        sums = []
        for block in self.sample.document_blocks():
            levels = self._levels(block.scores)
            sums.append([slope[levels].sum(axis=1) for slope in of_negative])
        slopes = np.hstack(sums)
        document = np.repeat(np.arange(len(self.gold)), self.gold.astype(int))
        for row in range(2):
            correction = (of_positive[row] - of_negative[row])[self.positive_levels]
            slopes[row] += np.bincount(document, correction, minlength=len(self.gold))
        return slopes

    def _levels(self, scores: np.ndarray) -> np.ndarray:
        return _find_levels(np.sort(scores, axis=1).astype(float, order="C"), self.thresholds)


def _from_top(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[::-1])[::-1]


@kernel()
def _count_levels(levels: np.ndarray, counts: np.ndarray) -> None:
    # np.bincount would make a new array of all the levels for each block.
    for level in levels.ravel():
        counts[level] += 1


@kernel()
def _find_levels(rising: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The level of each score. A row's scores rise, so each search gallops on from the last."""
    levels = np.empty(rising.shape, np.intp)
    count = len(thresholds)
    for row in range(rising.shape[0]):
        below = 0  # thresholds under the score
        for column in range(rising.shape[1]):
            score, step = rising[row, column], 1
            while below + step <= count and thresholds[below + step - 1] < score:
                below += step
                step *= 2
            while step > 1:
                step //= 2
                if below + step <= count:
                    below += step * (thresholds[below + step - 1] < score)
            levels[row, column] = 2 * below + (below < count and thresholds[below] == score)
    return levels
