"""What every embedding shares."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from icdbench.parameters import Checked
from icdbench.text.corpus import Corpus

Documents = Corpus | Sequence[str]


class Embedding(Checked, TransformerMixin, BaseEstimator):
    """A transformer whose rows are documents."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def integer_seed(random_state: int | np.random.RandomState | None) -> int:
    """A seed for gensim. None draws a fresh one, and leaves NumPy's global generator alone."""
    if isinstance(random_state, Integral):
        return int(random_state) % 2**32
    return int(np.random.default_rng(random_state).integers(2**32))
