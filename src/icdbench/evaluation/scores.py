"""A model's output, and the splits that it is filed under."""

from typing import NamedTuple

import numpy as np

# The split that stands for all folds: their mean, or in results.csv their pooled scores.
CV = "cv"


class Scores(NamedTuple):
    """A model's output on one split.

    Attributes
    ----------
    rows : ndarray of shape (documents,)
        Indices of the run's documents.
    scores, predictions : ndarray of shape (documents, labels)
        Real-valued scores, and 0/1 decisions.
    """

    rows: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray


def belongs(name: str, split: str) -> bool:
    """Whether the stored split `name` is the `split` asked for, or one of its folds."""
    return name == split or (split == CV and name.startswith("fold-"))
