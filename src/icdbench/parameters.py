"""Range checks on an estimator's parameters, which a run makes before any work."""

from math import inf
from numbers import Integral, Real
from typing import Any

from icdbench.errors import InputError


class Checked:
    """A mixin for estimators, whose `fit` calls `_check_settings` too."""

    def _check_settings(self) -> None:
        """Raise InputError for a parameter that is out of range."""

    def _require_positive(self, *names: str, whole: bool = False) -> None:
        for name in names:
            require_positive(f"{type(self).__name__}: {name}", getattr(self, name), whole)


def require_positive(what: str, value: Any, whole: bool = False) -> None:
    if not is_positive(value) or (whole and not isinstance(value, Integral)):
        number = "whole number" if whole else "number"
        raise InputError(f"{what} must be a {number} above 0, not {value!r}.")


def is_positive(value: Any) -> bool:
    """Whether a setting is a finite number above zero."""
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < inf
