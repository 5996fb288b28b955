"""What goes into scoring a fold, and what comes out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from icdbench.errors import InputError


@dataclass(frozen=True)
class Neighbours:
    """Each query's nearest training rows, nearest first: two arrays of queries × k."""

    positions: np.ndarray  # among the training rows
    distances: np.ndarray

    def first(self, k: int) -> "Neighbours":
        """The k nearest of each list."""
        return Neighbours(self.positions[:, :k], self.distances[:, :k])


@dataclass(frozen=True)
class Fold:
    """Rows to fit on and rows to score.

    Attributes
    ----------
    X : sparse matrix, array, sequence of str or None
        One row per document.
    y : ndarray of shape (documents, labels)
        Only ``y[train]`` is read.
    train, test : ndarray of int
        Row numbers.
    groups : ndarray or None
        One group per document, for estimators whose ``fit`` takes ``groups``.
    distances : ndarray or None
        ``squared_distances(X)``. Computed as needed when absent.
    neighbours : Neighbours or None
        ``find_neighbours(fold, k)``. Computed as needed when absent.
    """

    X: Any
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    groups: np.ndarray | None = None
    distances: np.ndarray | None = None
    neighbours: Neighbours | None = None

    def __post_init__(self) -> None:
        if not len(self.train) or not len(self.test):
            raise InputError(
                f"A fold has {len(self.train)} training and {len(self.test)} test documents, and "
                "needs some of each. Use fewer folds or more data."
            )
        # The kernels do not check bounds.
        arrays: tuple[Any, ...] = (self.X, self.y, self.distances)
        n = min(array.shape[0] for array in arrays if hasattr(array, "shape"))
        for rows in self.train, self.test:
            if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n:
                raise InputError(f"A fold's train and test must be row numbers from 0 to {n - 1}.")

    @property
    def y_train(self) -> np.ndarray:
        """The training rows' labels, as booleans."""
        return np.asarray(self.y[self.train], dtype=bool)


@dataclass(frozen=True)
class FoldScores:
    """A fitted model's answers.

    Attributes
    ----------
    scores : ndarray of float64, shape (test rows, labels)
        Probabilities where the model has them.
    predictions : ndarray of bool, shape (test rows, labels)
    train_predictions : ndarray of bool, shape (training rows, labels), or None
    coef : ndarray of float32, shape (labels, features), or None
        Linear models only.
    """

    scores: np.ndarray
    predictions: np.ndarray
    train_predictions: np.ndarray | None = None
    coef: np.ndarray | None = None
