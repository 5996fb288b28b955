"""Classifiers that read the labels of a document's nearest training documents."""

from typing import Any

import numpy as np

from icdbench.classifiers.distance_base import DistanceClassifier
from icdbench.classifiers.distances import Distances
from icdbench.engine.step import Cost
from icdbench.errors import unknown
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload

_WEIGHTS = ("distance", "uniform")


class _NeighbourClassifier(DistanceClassifier):
    k: int

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`, given the distances."""
        return workload.cost(workload.fitted * 1e-5)

    def predict_proba(
        self, X: Any, rows: np.ndarray | None = None, distances: Distances | None = None
    ) -> np.ndarray:
        """A column per label, or per class after a 1-D target. Parameters are as in ``fit``."""
        return self._as_probabilities(self._score_rows(X, rows, distances))


class Knn(_NeighbourClassifier):
    """Each label's share of the vote among the k nearest training rows.

    Parameters
    ----------
    k : int
        With fewer training rows than this, all of them vote.
    weights : "distance" or "uniform"
        Under "distance" a vote is the inverse of the distance, and where some neighbours are at
        distance zero they alone vote.
    """

    def __init__(self, k: int = 15, weights: str = "distance") -> None:
        self.k = k
        self.weights = weights

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(rows=True, neighbours=self.k)

    def _check_settings(self) -> None:
        self._require_positive("k", whole=True)
        if self.weights not in _WEIGHTS:
            raise unknown("Knn weights", str(self.weights), _WEIGHTS)

    def _fit(self, distances: Distances, Y: np.ndarray) -> None:
        self.labels_ = Y

    def _scores(self, distances: Distances) -> np.ndarray:
        positions, away = distances.nearest(self.k)
        weights = np.ones_like(away)
        if self.weights == "distance":
            apart = away[:, 0] > 0
            weights[apart] = 1 / away[apart]
            weights[~apart] = away[~apart] == 0
        votes = self.labels_[positions]
        ayes, noes = (np.einsum("qk,qkl->ql", weights, side) for side in (votes, ~votes))
        return ayes / (ayes + noes)


class MlKnn(_NeighbourClassifier):
    """Zhang and Zhou's ML-kNN: each label's posterior, given how many neighbours carry it.

    Parameters
    ----------
    k : int
        At most one less than the number of training rows is used.
    smoothing : float
        Added to every count behind the prior and the likelihoods.
    """

    def __init__(self, k: int = 15, smoothing: float = 1.0) -> None:
        self.k = k
        self.smoothing = smoothing

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(rows=True, distances=True)

    def _check_settings(self) -> None:
        self._require_positive("k", whole=True)
        self._require_positive("smoothing")

    def _fit(self, distances: Distances, Y: np.ndarray) -> None:
        positions = distances.nearest(self.k + 1).positions  # one more, as each row finds itself
        n, k = len(Y), positions.shape[1] - 1
        itself = positions == np.arange(n)[:, None]
        itself[~itself.any(axis=1), -1] = True  # crowded out of its own list by its duplicates
        carriers = Y[positions[~itself].reshape(n, k)].sum(axis=1)

        # tally[label, whether a row has it, how many of its neighbours do]
        shape = (Y.shape[1], 2, k + 1)
        cells = np.ravel_multi_index((np.arange(shape[0]), Y.astype(int), carriers), shape)
        tally = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        rows, s = tally.sum(axis=2, keepdims=True), self.smoothing
        joint = (s + rows) / (2 * s + n) * (s + tally) / (s * (k + 1) + rows)
        self.labels_, self.posterior_ = Y, joint[:, 1] / joint.sum(axis=1)

    def _scores(self, distances: Distances) -> np.ndarray:
        n_labels, outcomes = self.posterior_.shape
        positions = distances.nearest(self.k).positions[:, : outcomes - 1]
        return self.posterior_[np.arange(n_labels), self.labels_[positions].sum(axis=1)]
