"""What every embedding shares."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from icdbench.errors import InputError
from icdbench.text.corpus import Corpus

Documents = Corpus | Sequence[str]


class Embedding(TransformerMixin, BaseEstimator):
    """A transformer whose rows are documents."""

    reads_tokens = True

    def _check_settings(self) -> None:
        """Raise InputError for a parameter that is out of range."""

    def _require_positive(self, *names: str) -> None:
        for name in names:
            require_positive(f"{type(self).__name__}'s {name}", getattr(self, name))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def require_positive(what: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f"{what} must be a whole number of at least 1, not {value!r}.")


def integer_seed(random_state: int | np.random.RandomState | None) -> int:
    """A seed for gensim. None draws a fresh one, and leaves NumPy's global generator alone."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**32
    return int(np.random.default_rng(random_state).integers(2**32))
