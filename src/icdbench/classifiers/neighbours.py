"""Classifiers that read the labels of a document's nearest training documents."""

from typing import Any

import numpy as np

from icdbench.classifiers.base import ProbabilityClassifier
from icdbench.classifiers.distances import nearest, nearest_in_fold
from icdbench.classifiers.records import Fold, FoldScores, Neighbours
from icdbench.errors import unknown

_WEIGHTS = ("distance", "uniform")


class Knn(ProbabilityClassifier):
    """Each label's share of the vote among the k nearest training rows.

    Parameters
    ----------
    k : int
        With fewer training rows than this, all of them vote.
    weights : "distance" or "uniform"
        Under "distance" a vote is the inverse of the distance, and where some neighbours are at
        distance zero they alone vote.
    """

    shares = "neighbours"

    def __init__(self, k: int = 15, weights: str = "distance") -> None:
        self.k = k
        self.weights = weights

    def _check_settings(self) -> None:
        self._require_positive("k", whole=True)
        if self.weights not in _WEIGHTS:
            raise unknown("Knn weights", str(self.weights), _WEIGHTS)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        self.references_, self.labels_ = X, Y

    def _scores(self, X: Any) -> np.ndarray:
        return self._vote(nearest(X, self.references_, self.k))

    def _score_fold(self, fold: Fold, in_sample: bool) -> FoldScores:
        self.labels_ = fold.y_train
        return self._answers(lambda rows: self._vote(_lists(fold, rows, self.k)), fold, in_sample)

    def _vote(self, neighbours: Neighbours) -> np.ndarray:
        distances = neighbours.distances
        weights = np.ones_like(distances)
        if self.weights == "distance":
            apart = distances[:, 0] > 0
            weights[apart] = 1 / distances[apart]
            weights[~apart] = distances[~apart] == 0
        votes = self.labels_[neighbours.positions]
        ayes, noes = (np.einsum("qk,qkl->ql", weights, side) for side in (votes, ~votes))
        return ayes / (ayes + noes)


class MlKnn(ProbabilityClassifier):
    """Zhang and Zhou's ML-kNN: each label's posterior, given how many neighbours carry it.

    Parameters
    ----------
    k : int
        At most one less than the number of training rows is used.
    smoothing : float
        Added to every count behind the prior and the likelihoods.
    """

    shares = "neighbours"

    def __init__(self, k: int = 15, smoothing: float = 1.0) -> None:
        self.k = k
        self.smoothing = smoothing

    def _check_settings(self) -> None:
        self._require_positive("k", whole=True)
        self._require_positive("smoothing")

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        self.references_ = X
        self._learn(nearest(X, X, self.k + 1), Y)

    def _scores(self, X: Any) -> np.ndarray:
        return self._posterior(nearest(X, self.references_, self.k))

    def _score_fold(self, fold: Fold, in_sample: bool) -> FoldScores:
        own = nearest_in_fold(fold, fold.train, self.k + 1)
        self._learn(own, fold.y_train)
        return self._answers(
            lambda rows: self._posterior(own if rows is fold.train else _lists(fold, rows, self.k)),
            fold,
            in_sample,
        )

    def _learn(self, own: Neighbours, Y: np.ndarray) -> None:
        """Tabulate the posterior from the training rows' lists, which are one entry too long."""
        n, k = len(Y), own.positions.shape[1] - 1
        itself = own.positions == np.arange(n)[:, None]
        itself[~itself.any(axis=1), -1] = True  # crowded out of its own list by its duplicates
        carriers = Y[own.positions[~itself].reshape(n, k)].sum(axis=1)

        # tally[label, whether a row has it, how many of its neighbours do]
        shape = (Y.shape[1], 2, k + 1)
        cells = np.ravel_multi_index((np.arange(shape[0]), Y.astype(int), carriers), shape)
        tally = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        rows, s = tally.sum(axis=2, keepdims=True), self.smoothing
        joint = (s + rows) / (2 * s + n) * (s + tally) / (s * (k + 1) + rows)
        self.labels_, self.posterior_ = Y, joint[:, 1] / joint.sum(axis=1)

    def _posterior(self, neighbours: Neighbours) -> np.ndarray:
        n_labels, outcomes = self.posterior_.shape
        carriers = self.labels_[neighbours.first(outcomes - 1).positions].sum(axis=1)
        return self.posterior_[np.arange(n_labels), carriers]


def _lists(fold: Fold, rows: np.ndarray, k: int) -> Neighbours:
    """The fold's shared lists if they are for these rows and long enough, or else new ones."""
    shared = fold.neighbours if rows is fold.test else None
    if shared is not None and shared.positions.shape[1] >= min(k, len(fold.train)):
        return shared.first(k)
    return nearest_in_fold(fold, rows, k)
