"""Prevalence in two sets of documents, and the interval of a single share."""

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.bootstrap import LEVEL
from icdbench.stats.differences import StudentDifference


class ProportionTest(NamedTuple):
    """The first share less the second, its 95% interval, Cohen's h, and a two-sided test."""

    test: str
    difference: float
    low: float
    high: float
    effect_size: float
    z: float
    p: float


def two_proportions(k1: int, n1: int, k2: int, n2: int) -> ProportionTest:
    """The pooled z-test of k1/n1 against k2/n2, with Newcombe's interval.

    It takes rows to be independent, which the notes of one patient are not.
    """
    from statsmodels.stats.proportion import confint_proportions_2indep

    pooled = (k1 + k2) / (n1 + n2)
    # Not statsmodels' z-test, which gives NaN for a code that neither set has.
    error = sqrt(pooled * (1 - pooled) * (1 / n1 + 1 / n2))
    difference = StudentDifference("pooled two-proportion z-test", k1 / n1, k2 / n2, error)
    interval = confint_proportions_2indep(k1, n1, k2, n2, method="newcomb", alpha=1 - LEVEL)
    return _result(difference, *interval)


def clustered_proportions(
    flags1: np.ndarray, groups1: np.ndarray, flags2: np.ndarray, groups2: np.ndarray
) -> ProportionTest:
    """The same question with patients as the independent units (cluster-robust variance).

    `flags` marks each set's positive documents and `groups` names their patients. The sets
    must share no patient.
    """
    error = sqrt(_clustered_variance(flags1, groups1) + _clustered_variance(flags2, groups2))
    shares = float(np.mean(flags1)), float(np.mean(flags2))
    difference = StudentDifference("z-test clustered by patient", *shares, error)
    return _result(difference, *difference.interval())


def binomial_interval(successes: int, trials: int) -> tuple[float, float]:
    """The exact (Clopper-Pearson) 95% interval; with no trials, everything from 0 to 1."""
    from scipy.stats import binomtest

    if trials == 0:
        return 0.0, 1.0
    low, high = binomtest(successes, trials).proportion_ci(LEVEL)
    return float(low), float(high)


def _clustered_variance(flags: np.ndarray, groups: np.ndarray) -> float:
    residuals = np.bincount(np.unique_inverse(groups)[1], weights=flags - np.mean(flags))
    if len(residuals) < 2:
        return nan
    return float(len(residuals) * residuals.var(ddof=1) / len(flags) ** 2)


def _result(difference: StudentDifference, low: float, high: float) -> ProportionTest:
    from statsmodels.stats.proportion import proportion_effectsize

    return ProportionTest(
        difference.test,
        difference.value,
        float(low),
        float(high),
        float(proportion_effectsize(difference.a, difference.b)),
        difference.statistic,
        difference.p,
    )
