"""A difference with its sampling error, from which every p-value and interval follows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from icdbench.evaluation.bootstrap import LEVEL, Resampled

ROUNDING = 1e-12  # a smaller difference comes from the order of additions, not from the models


@dataclass(frozen=True)
class Difference(ABC):
    """Two values of one statistic, and the name of the test that compares them."""

    test: str
    a: float
    b: float

    @abstractmethod
    def tail(self, size: float) -> float:
        """The chance of an error at least this large, in either direction; NaN if unknown."""

    @abstractmethod
    def half_width(self) -> float:
        """The size of error that is exceeded with chance 1 - `LEVEL`."""

    @property
    def value(self) -> float:
        return 0.0 if abs(self.a - self.b) < ROUNDING else self.a - self.b

    @property
    def p(self) -> float:
        """Two-sided, against no difference."""
        return self.tail(abs(self.value))

    def interval(self) -> tuple[float, float]:
        half_width = self.half_width()
        return self.value - half_width, self.value + half_width

    def p_within(self, margin: float) -> float:
        """Two one-sided tests: small where the true difference lies within ±margin."""
        return self._one_sided(margin - abs(self.value))

    def p_beyond(self, margin: float) -> float:
        """Small where the true difference lies outside ±margin."""
        return self._one_sided(abs(self.value) - margin)

    def _one_sided(self, excess: float) -> float:
        half = self.tail(abs(excess)) / 2
        return half if excess > 0 else 1 - half


@dataclass(frozen=True)
class StudentDifference(Difference):
    """The error follows Student's t, or by default the normal distribution."""

    standard_error: float
    freedom: float = inf

    @property
    def statistic(self) -> float:
        return self._in_errors(self.value)

    def tail(self, size: float) -> float:
        return float(2 * stdtr(self.freedom, -self._in_errors(size)))

    def half_width(self) -> float:
        return float(stdtrit(self.freedom, (1 + LEVEL) / 2) * self.standard_error)

    def _in_errors(self, size: float) -> float:
        if self.standard_error == 0:
            return size * inf if size else 0.0
        return size / self.standard_error


@dataclass(frozen=True)
class BootstrapDifference(Difference):
    """The error is read off paired draws. The interval excludes 0 where p < 1 - `LEVEL`."""

    sizes: np.ndarray  # of the errors

    def tail(self, size: float) -> float:
        if len(self.sizes) < 2 or isnan(size):
            return nan
        as_large = np.count_nonzero(self.sizes >= size - ROUNDING)
        return float(as_large + 1) / (len(self.sizes) + 1)

    def half_width(self) -> float:
        return float(np.quantile(self.sizes, LEVEL, method="weibull"))


class Variance(NamedTuple):
    """A part of a difference's variance.

    Attributes
    ----------
    size : float
    doubt : float
        Its term in Satterthwaite's formula: the square of the estimate behind it, over that
        estimate's degrees of freedom. It is 0 for a part that is as good as known.
    """

    size: float
    doubt: float = 0.0


def from_variances(test: str, a: float, b: float, parts: Sequence[Variance]) -> StudentDifference:
    """The `test` of `a` less `b`, whose error is the sum of independent `parts`."""
    total, doubt = sum(part.size for part in parts), sum(part.doubt for part in parts)
    return StudentDifference(test, a, b, sqrt(total), total**2 / doubt if doubt > 0 else inf)


def of_draws(a: Resampled, b: Resampled, factor: float = 1) -> Variance:
    """The variance of `a` less `b` over draws of the patients, times a `factor`."""
    errors = _errors(a, b)
    variance = factor * float(errors.var(ddof=1)) if len(errors) > 1 else nan
    return Variance(variance, variance**2 / min(a.freedom, b.freedom))


def of_seeds(*estimates: Resampled) -> list[Variance]:
    """What the seeds of some `estimates` add to the variance over draws of the patients."""
    lucks = [estimate.seed_luck for estimate in estimates if estimate.seed_luck]
    return [Variance(luck.beyond_draws, luck.variance**2 / luck.freedom) for luck in lucks]


def _errors(a: Resampled, b: Resampled) -> np.ndarray:
    return Resampled(a.value - b.value, a.draws - b.draws).errors()


def corrected_t(
    a: np.ndarray, b: np.ndarray, test_to_train: float, seeds: Sequence[np.ndarray] = ()
) -> StudentDifference:
    """Nadeau and Bengio's corrected resampled t-test, on the folds where both values are defined.

    Folds share training data, so their differences vary less than independent ones would. The
    ratio of test to training size is added to the 1 / folds of the ordinary paired test. `seeds`
    has each seed's mean over the folds, for each of the two models that has several.
    """
    test = "corrected resampled t-test"
    defined = ~np.isnan(a - b)
    a, b, folds = a[defined], b[defined], int(defined.sum())
    if folds < 2:
        return StudentDifference(test, nan, nan, nan)
    error = np.sqrt(np.var(a - b, ddof=1) * (1 / folds + test_to_train))
    if not seeds:
        return StudentDifference(test, float(a.mean()), float(b.mean()), float(error), folds - 1)
    parts = [Variance(error**2, error**4 / (folds - 1))]
    for values in seeds:
        variance = values.var(ddof=1) / len(values)
        parts.append(Variance(variance, variance**2 / (len(values) - 1)))
    return from_variances(f"{test} over folds and seeds", float(a.mean()), float(b.mean()), parts)


def paired_bootstrap(a: Resampled, b: Resampled, normal_tails: bool = False) -> Difference:
    """Compare two estimates made with the same draws.

    With `normal_tails`, the draws give only the standard error, so p has no floor.
    """
    if a.seed_luck or b.seed_luck:
        return bootstrap_t(a, b)
    test = "paired bootstrap over patients"
    if normal_tails:
        error = sqrt(of_draws(a, b).size)
        return StudentDifference(f"{test}, normal tails", a.value, b.value, error)
    return BootstrapDifference(test, a.value, b.value, np.abs(_errors(a, b)))


def bootstrap_t(a: Resampled, b: Resampled) -> StudentDifference:
    """Compare two estimates by the standard error that their draws and their seeds give."""
    seeds = of_seeds(a, b)
    test = "bootstrap t-test over patients" + (" and seeds" if seeds else "")
    return from_variances(test, a.value, b.value, [of_draws(a, b), *seeds])


def corrected_bootstrap_t(
    a: Resampled, b: Resampled, folds: int, fold_differences: np.ndarray | None = None
) -> StudentDifference:
    """Compare two cross-validated values, with far more degrees of freedom than the `folds` give.

    The variance is that of the draws, and for a mean over folds whatever more the
    `fold_differences` show. Each patient also trains the other folds' fits, which draws do not
    repeat; Nadeau and Bengio's factor allows for that.
    """
    seeds = of_seeds(a, b)
    test = "corrected bootstrap t-test over patients" + (" and seeds" if seeds else "")
    factor = 1 + folds / (folds - 1)
    patients = of_draws(a, b, factor)
    parts = [patients, *seeds]
    if fold_differences is not None:
        defined = fold_differences[~np.isnan(fold_differences)]
        if len(defined) < 2:
            return StudentDifference(test, nan, nan, nan)
        fits = max(factor * float(defined.var(ddof=1)) / len(defined) - patients.size, 0)
        parts.append(Variance(fits, fits**2 / (len(defined) - 1)))
    return from_variances(test, a.value, b.value, parts)
