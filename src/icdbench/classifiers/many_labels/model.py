"""A linear model for thousands of labels."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from scipy.special import expit

from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.many_labels.descent import descend
from icdbench.classifiers.products import SparseRows, widen
from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload

_PANEL = 32
_KEPT = 2000


class Linear(MultilabelClassifier):
    """One linear classifier per label, for thousands of labels."""

    def __init__(self, C: float = 1.0, tol: float = 0.01) -> None:
        self.C = C
        self.tol = tol

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(rows=True, threads=8)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        entries = workload.fitted * workload.columns
        return workload.cost(entries * max(workload.labels, 32) * 6e-10)

    def fit(self, X: Any, y: Any, rows: np.ndarray | None = None) -> Self:
        """Learn from the training documents."""
        if rows is not None and sparse.issparse(y):
            self.n_features_in_, self.multilabel_, self.label_dtype_ = X.shape[1], True, y.dtype
            self.classes_, Y = np.arange(y.shape[1]), y
        else:
            X, rows, Y = self._training_data(X, y, rows)
        Y = sparse.csc_array(Y, dtype=bool)
        X = sparse.csr_array(X, dtype=np.float32)
        scale = X.shape[0] / max(float(X.data @ X.data), 1e-12)
        freedom = np.full((X.shape[1], _PANEL), scale, np.float32)
        features = SparseRows(X, rows)

        def fit_panel(start: int) -> tuple[Any, np.ndarray]:
            part = Y[:, start : start + _PANEL].toarray()
            positive = np.zeros((len(part), _PANEL), bool)
            positive[:, : part.shape[1]] = part
            weights, intercepts = descend(features, positive, freedom, self.C, self.tol)
            weights = weights.T[: part.shape[1]].copy()
            if weights.shape[1] > _KEPT:
                least = np.partition(np.abs(weights), -_KEPT, axis=1)[:, -_KEPT]
                weights[np.abs(weights) < least[:, None]] = 0
            return sparse.csr_array(weights), intercepts[: part.shape[1]]

        starts = range(0, Y.shape[1], _PANEL)
        parts = Parallel(require="sharedmem")(delayed(fit_panel)(start) for start in starts)
        self.coef_ = 4 * sparse.vstack([part[0] for part in parts], format="csr")
        self.intercept_ = 4 * np.concatenate([part[1] for part in parts])
        return self

    def predict_proba(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """A column per label, or per class after a 1-D target, for X or for ``X[rows]``."""
        return self._as_probabilities(self._probabilities(X, rows))

    def predict(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """The predicted labels of X or of ``X[rows]``, in the form that `fit` was given."""
        return self._as_predictions(self._probabilities(X, rows))

    def save_state(self) -> dict[str, Any]:
        """What scoring needs."""
        state = {name: getattr(self.coef_, name) for name in ("data", "indices", "indptr")}
        names = ("intercept_", "n_features_in_", "multilabel_")
        return state | {name: getattr(self, name) for name in names}

    def load_state(self, state: dict[str, Any]) -> None:
        """Take on what `save_state` returned."""
        state = dict(state)
        arrays = (state.pop("data"), state.pop("indices"), state.pop("indptr"))
        vars(self).update(state)
        self.coef_ = sparse.csr_array(arrays, (len(self.intercept_), self.n_features_in_))

    def _check_settings(self) -> None:
        self._require_positive("C", "tol")

    def _probabilities(self, X: Any, rows: np.ndarray | None) -> np.ndarray:
        X, rows = self._query_data(X, rows)
        features = SparseRows(sparse.csr_array(X[rows], dtype=np.float32), np.arange(len(rows)))
        scores = np.empty((len(rows), len(self.intercept_)), np.float32)
        for start in range(0, len(self.intercept_), _PANEL):
            weights = self.coef_[start : start + _PANEL].toarray()
            scores[:, start : start + _PANEL] = features.times(widen(weights.T))[:, : len(weights)]
        scores += self.intercept_
        return expit(scores, out=scores)
