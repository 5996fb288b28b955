"""The bootstrap over patients, of the very statistic that tables show: the mean over folds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from icdbench.evaluation.catalogue import Metric
from icdbench.evaluation.draws import Draws
from icdbench.evaluation.formulas.arithmetic import defined_mean, ratio
from icdbench.evaluation.measuring import Measured, measure
from icdbench.evaluation.sample import Sample

LEVEL = 0.95
# A sample has a long tail where, of more than so many labels, this share has one or two patients.
TAIL_LABELS = 20
TAIL_SHARE = 0.25
# With fewer, draws understate a label's variance: one patient's draws are all alike.
FEW_PATIENTS = 5


class SeedLuck(NamedTuple):
    """How far a mean over seeds may lie from the mean over every seed.

    Attributes
    ----------
    variance : float
        Of the mean, going by the seeds' values.
    beyond_draws : float
        The part of it that draws of patients do not show. A seed that happens to suit these
        patients moves the draws too, and must not be counted twice.
    freedom : int
        One less than the number of seeds.
    """

    variance: float
    beyond_draws: float
    freedom: int


class Resampled(NamedTuple):
    """A statistic's value, and its value in each draw (NaN where undefined).

    Attributes
    ----------
    value, draws
        For a model with several seeds, both are means over those.
    seed_luck : SeedLuck, optional
    small_folds : ndarray, optional
        Each fold's value, where some fold has too few positives for draws to show all their luck.
    freedom : float
        The degrees of freedom of the draws' variance. They are few where it rests on few positives.
    """

    value: float
    draws: np.ndarray
    seed_luck: SeedLuck | None = None
    small_folds: np.ndarray | None = None
    freedom: float = np.inf

    def errors(self) -> np.ndarray:
        """The defined draws, less their mean.

        A patient drawn twice ties with itself, which lifts average precision in most draws. That
        shift does not average out over labels and folds as the spread does, so uncentred
        percentiles can miss the table's own value.
        """
        defined = self.draws[~np.isnan(self.draws)]
        return defined - defined.mean() if len(defined) else defined

    def interval(self) -> tuple[float, float]:
        """Percentiles of the centred draws, around the value, widened by what they miss."""
        errors = self.errors()
        if len(errors) < 2:
            return np.nan, np.nan
        tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
        reach = np.quantile(errors, tails, method="weibull")
        missed = ndtri(tails[1]) ** 2 * max(self._variance_by_folds() - errors.var(), 0)
        if self.seed_luck:
            missed += stdtrit(self.seed_luck.freedom, tails[1]) ** 2 * self.seed_luck.beyond_draws
        if missed:
            reach = np.sqrt(reach**2 + missed) * [-1, 1]
        low, high = self.value + reach
        return float(low), float(high)

    def _variance_by_folds(self) -> float:
        if self.small_folds is None:
            return 0.0
        defined = self.small_folds[~np.isnan(self.small_folds)]
        return float(defined.var(ddof=1)) / len(defined) if len(defined) > 1 else 0.0


def over_seeds(estimates: Sequence[Resampled]) -> Resampled:
    """The mean of a statistic over a model's seeds, leaving out those where it is undefined.

    Parameters
    ----------
    estimates : sequence of Resampled
        One for each seed, all made with the same draws.
    """
    defined = [estimate for estimate in estimates if not np.isnan(estimate.value)]
    if len(defined) < 2:
        return (defined or estimates)[0]
    values = np.array([estimate.value for estimate in defined])
    draws = np.array([estimate.draws for estimate in defined])
    complete = draws[:, ~np.isnan(draws).any(axis=0)]
    among_draws = 0.0
    if complete.size:
        errors = complete - complete.mean(axis=1, keepdims=True)
        among_draws = errors.var(axis=0, ddof=1).mean()
    among_seeds, seeds = values.var(ddof=1), len(values)
    luck = SeedLuck(among_seeds / seeds, max(among_seeds - among_draws, 0) / seeds, seeds - 1)
    by_fold = [estimate.small_folds for estimate in defined if estimate.small_folds is not None]
    small_folds = defined_mean(np.array(by_fold)) if by_fold else None
    return Resampled(
        float(values.mean()), defined_mean(draws), luck, small_folds, defined[0].freedom
    )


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
    samples, measured = list(folds), []
    for fold, sample in enumerate(samples):
        measured.append(resample(sample, metrics, draws, seed, fold))
    estimates = []
    for number, metric in enumerate(metrics):
        means = mean_over_folds(metric, samples, [fold[number].values for fold in measured])
        if metric.average in ("none", "macro") and len(means) == 1:
            means = [means[0]._replace(freedom=_freedom(samples))]
        estimates += means
    return estimates


def _freedom(samples: list[Sample]) -> float:
    """Satterthwaite's, for a mean over labels, each of whose variances rests on its positives."""
    columns = np.concatenate([sample.columns for sample in samples])
    patients = np.bincount(columns, np.concatenate([sample.positive_groups for sample in samples]))
    patients = patients[patients > 0]
    if not len(patients):
        return np.inf
    variances = 1 / np.maximum(patients, FEW_PATIENTS)  # draws show no more than that
    return float(variances.sum() ** 2 / np.sum(variances**2 / patients))


def resample(
    sample: Sample, metrics: Sequence[Metric], draws: int, seed: int, fold: int
) -> list[Measured]:
    """Each metric's value on one fold, followed by its draws.

    Over a long tail, macro values are drawn by halves. Picking with replacement leaves a rare
    label as it is too often, which makes their intervals a fifth too narrow.

    Parameters
    ----------
    sample : Sample
    metrics, draws, seed
        As for `bootstrap`.
    fold : int
    """
    macro = [metric for metric in metrics if metric.average == "macro"]
    halved = macro if macro and draws and has_long_tail(sample) else []
    others = [metric for metric in metrics if metric not in halved]
    found: dict[Metric, Measured] = {}
    for chosen, halves in [(halved, True), (others, False)]:
        # Keeping the weights costs more than it saves where one pass serves all the metrics.
        reused = len(sample.columns) > 1 or not all(metric.per_label for metric in chosen)
        weights = Draws(sample.n_groups, draws, seed, fold, halves, reused)
        found.update(zip(chosen, measure(sample, chosen, weights), strict=True))
    return [found[metric] for metric in metrics]


def has_long_tail(sample: Sample) -> bool:
    """Whether many of a `sample`'s labels have only one or two patients."""
    if len(sample.columns) <= TAIL_LABELS:
        return False
    patients = sample.positive_groups[sample.positive_groups > 0]
    return bool(np.count_nonzero(patients <= 2) >= TAIL_SHARE * len(patients))


def mean_over_folds(
    metric: Metric, samples: list[Sample], values: list[np.ndarray]
) -> list[Resampled]:
    """Average the folds in which a value is defined.

    Parameters
    ----------
    metric : Metric
    samples : list of Sample
    values : list of ndarray
        For each sample, a row for each statistic: its value, and then its draws.
    """
    total, count = np.zeros(values[0].shape), np.zeros(values[0].shape, np.int32)
    for fold in values:
        defined = ~np.isnan(fold)
        np.add(total, fold, out=total, where=defined)
        count += defined
    means = ratio(total, count)
    if metric.counts_absent_labels and means[0, 1:].sum() > 0:
        # A draw lacks many rare labels. Their zeros shrink its value, and the spread with it.
        means[0, 1:] *= means[0, 0] / means[0, 1:].mean()
    if all(sample.n_groups < 2 for sample in samples):
        means[:, 1:] = np.nan  # one patient drawn again and again would pass for certainty
    return [Resampled(float(row[0]), row[1:]) for row in means]
