"""The bootstrap over patients, of the very statistic that tables show: the mean over folds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.catalogue import Metric
from icdbench.evaluation.draws import weight_blocks
from icdbench.evaluation.formulas.arithmetic import ratio
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.tally import Tally

LEVEL = 0.95


class Resampled(NamedTuple):
    """A statistic's value, and its value in each draw (NaN where undefined)."""

    value: float
    draws: np.ndarray

    def errors(self) -> np.ndarray:
        """The defined draws, less their mean.

        A patient drawn twice ties with itself, which lifts average precision in most draws. That
        shift does not average out over labels and folds as the spread does, so uncentred
        percentiles can miss the table's own value.
        """
        defined = self.draws[~np.isnan(self.draws)]
        return defined - defined.mean() if len(defined) else defined

    def interval(self) -> tuple[float, float]:
        """Percentiles of the centred draws, around the value."""
        errors = self.errors()
        if len(errors) < 2:
            return np.nan, np.nan
        tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
        low, high = self.value + np.quantile(errors, tails, method="weibull")
        return float(low), float(high)


def bootstrap(
    folds: Iterable[Sample], metrics: Sequence[Metric], draws: int, seed: int
) -> list[Resampled]:
    """Resample groups within each fold, and average the folds in which a value is defined.

    Returns an estimate for each metric in turn, or for each label of a per-label metric. The draws
    depend on the seed and the folds' groups alone, so all models get the same ones.
    """
    total, count = np.zeros(()), np.zeros((), np.int32)
    varies = False
    for fold, sample in enumerate(folds):
        varies |= sample.n_groups > 1
        blocks = weight_blocks(sample.n_groups, draws, seed, fold)
        columns = [_values(Tally(sample), metrics)]
        columns += [_values(Tally(sample, weights), metrics) for weights in blocks]
        values = np.hstack(columns)
        defined = ~np.isnan(values)
        total, count = total + np.where(defined, values, 0), count + defined
    means = ratio(total, count)
    if not varies:  # one patient drawn again and again would pass for certainty
        means[:, 1:] = np.nan
    return [Resampled(float(row[0]), row[1:]) for row in means]


def _values(tally: Tally, metrics: Sequence[Metric]) -> np.ndarray:
    return np.vstack([metric.values(tally) for metric in metrics])
