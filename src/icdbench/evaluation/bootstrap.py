"""The bootstrap over patients, of the very statistic that tables show: the mean over folds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.catalogue import Metric
from icdbench.evaluation.draws import Draws
from icdbench.evaluation.formulas.arithmetic import mean_of_defined
from icdbench.evaluation.measuring import measure
from icdbench.evaluation.sample import Sample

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

    Parameters
    ----------
    folds : iterable of Sample
    metrics : sequence of Metric
    draws, seed : int
        The draws depend on these and the folds' groups alone, so all models get the same ones.

    Returns
    -------
    list of Resampled
        One for each metric in turn, or for each label of a per-label metric.
    """
    samples, values = list(folds), []
    for fold, sample in enumerate(samples):
        measured = measure(sample, metrics, Draws(sample.n_groups, draws, seed, fold))
        values.append(np.vstack([found.values for found in measured]))
    return mean_over_folds(samples, values)


def mean_over_folds(samples: list[Sample], values: list[np.ndarray]) -> list[Resampled]:
    """Average the folds in which a value is defined.

    Parameters
    ----------
    samples : list of Sample
    values : list of ndarray
        For each sample, a row for each statistic: its value, and then its draws.
    """
    means = mean_of_defined(np.array(values))
    if all(sample.n_groups < 2 for sample in samples):
        means[:, 1:] = np.nan  # one patient drawn again and again would pass for certainty
    return [Resampled(float(row[0]), row[1:]) for row in means]
