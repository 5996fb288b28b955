"""What the classifiers that compare a document with the training documents have in common."""

from typing import Any, Self

import numpy as np

from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.distances import Distances


class DistanceClassifier(MultilabelClassifier):
    """A subclass gives ``_fit`` and ``_scores``, which see the documents only as `Distances`."""

    def fit(
        self, X: Any, y: Any, rows: np.ndarray | None = None, distances: Distances | None = None
    ) -> Self:
        """Learn from the training documents.

        Parameters
        ----------
        X : array or sparse matrix of shape (documents, features)
        y : array of shape (documents, labels)
        rows, distances : optional
            As a run supplies them: see `Contract`. Scoring must then be given distances too.
        """
        X, rows, Y = self._training_data(X, y, rows)
        # A run's fits share one matrix, so none keeps a copy of it.
        self.references_ = X[rows] if distances is None else None
        self._fit(distances or Distances.between(self.references_, self.references_), Y)
        return self

    def predict(
        self, X: Any, rows: np.ndarray | None = None, distances: Distances | None = None
    ) -> np.ndarray:
        """The predicted labels, in the form that ``fit`` was given. Parameters are as there."""
        return self._as_predictions(self._score_rows(X, rows, distances))

    decide = MultilabelClassifier.decide  # which speaks for this `predict`

    def _score_rows(
        self, X: Any, rows: np.ndarray | None, distances: Distances | None
    ) -> np.ndarray:
        X, rows = self._query_data(X, rows)
        return self._scores(distances or Distances.between(X[rows], self.references_))

    def _fit(self, distances: Distances, Y: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, distances: Distances) -> np.ndarray:
        raise NotImplementedError
