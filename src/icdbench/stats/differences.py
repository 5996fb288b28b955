"""A difference with its sampling error, from which every p-value and interval follows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf, isnan, nan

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


def corrected_t(a: np.ndarray, b: np.ndarray, test_to_train: float) -> StudentDifference:
    """Nadeau and Bengio's corrected resampled t-test, on the folds where both values are defined.

    Folds share training data, so their differences vary less than independent ones would. The
    ratio of test to training size is added to the 1 / folds of the ordinary paired test.
    """
    test = "corrected resampled t-test"
    defined = ~np.isnan(a - b)
    a, b, folds = a[defined], b[defined], int(defined.sum())
    if folds < 2:
        return StudentDifference(test, nan, nan, nan)
    error = np.sqrt(np.var(a - b, ddof=1) * (1 / folds + test_to_train))
    return StudentDifference(test, float(a.mean()), float(b.mean()), float(error), folds - 1)


def paired_bootstrap(a: Resampled, b: Resampled, normal_tails: bool = False) -> Difference:
    """Compare two estimates made with the same draws.

    With `normal_tails`, the draws give only the standard error, so p has no floor.
    """
    test = "paired bootstrap over patients"
    errors = Resampled(a.value - b.value, a.draws - b.draws).errors()
    if normal_tails:
        error = float(errors.std(ddof=1)) if len(errors) > 1 else nan
        return StudentDifference(f"{test}, normal tails", a.value, b.value, error)
    return BootstrapDifference(test, a.value, b.value, np.abs(errors))
