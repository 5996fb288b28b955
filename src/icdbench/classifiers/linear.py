"""L2 logistic regression for every label at once."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy.special import expit

from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.newton import minimise
from icdbench.classifiers.products import select_rows, widen
from icdbench.engine.step import Cost
from icdbench.errors import InputError
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload
from icdbench.parameters import is_positive

_LABELS_AT_ONCE = 32

Solution = tuple[np.ndarray, np.ndarray]


class LogisticOvR(MultilabelClassifier):
    """One logistic regression per label, with the objective of scikit-learn's.

    Parameters
    ----------
    C : float
        Inverse strength of the L2 penalty. The intercept is not penalised.
    class_weight : None, "balanced", float or dict
        A number is the weight of a positive row; a negative one weighs 1. A dict gives the
        weights of 0 and 1.
    tol : float
        Stop once a Newton step gains less than this share of the objective.

    Attributes
    ----------
    coef_ : ndarray of shape (labels, features)
    intercept_ : ndarray of shape (labels,)
    """

    def __init__(
        self, C: float = 1.0, class_weight: str | float | dict | None = None, tol: float = 1e-7
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.tol = tol

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(rows=True, sparse_labels=True)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        entries = workload.fitted * workload.columns
        return workload.cost(entries * max(workload.labels, 8) * 1e-8)

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, rows: np.ndarray | None = None
    ) -> Self:
        """Learn from the training documents.

        Parameters
        ----------
        X : array or sparse matrix of shape (documents, features)
        y : array of shape (documents, labels)
        sample_weight : array, optional
            A row of weight n counts as n copies of it.
        rows : ndarray of int, optional
            The rows of X that y and the weights are for, as a run supplies them.
        """
        X, rows, Y = self._training_data(X, y, rows)
        weights = np.ones(len(Y)) if sample_weight is None else np.asarray(sample_weight, float)
        if weights.shape != (len(Y),) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError("sample_weight must hold one finite number, 0 or more, for each row.")
        self._solve(X, rows, Y, weights)
        return self

    def fit_resamples(
        self, X: Any, y: Any, counts: np.ndarray, rows: np.ndarray | None = None
    ) -> Iterator[Self]:
        """Yield itself, fitted to each resample in turn.

        Parameters
        ----------
        X, y, rows
            As in `fit`.
        counts : ndarray of int, shape (resamples, training rows)
            How often each resample draws each row.
        """
        X, rows, Y = self._training_data(X, y, rows)
        # All start from the fit to every row, so that none depends on the one before it.
        self._solve(X, rows, Y, np.ones(len(Y)))
        start = (self.coef_, self.intercept_)
        for drawn in counts:
            self._solve(X, rows, Y, drawn.astype(float), start)
            yield self

    def decision_function(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """The log odds of each label, for X or for ``X[rows]``."""
        return self._as_margins(self._margins(X, rows))

    def predict_proba(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """A column per label, or per class after a 1-D target, for X or for ``X[rows]``."""
        return self._as_probabilities(expit(self._margins(X, rows)))

    def predict(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """The predicted labels of X or of ``X[rows]``, in the form that `fit` was given."""
        return self._as_predictions(expit(self._margins(X, rows)))

    decide = MultilabelClassifier.decide  # which speaks for this `predict`

    def save_state(self) -> dict[str, Any]:
        """What scoring needs."""
        names = ("coef_", "intercept_", "n_features_in_", "multilabel_")
        return {name: getattr(self, name) for name in names}

    def _check_settings(self) -> None:
        self._require_positive("C", "tol")
        if self.class_weight != "balanced":
            by_class = self._weight_by_class()
            if set(by_class) != {0, 1} or not all(map(is_positive, by_class.values())):
                raise InputError(
                    "LogisticOvR: class_weight must be 'balanced', the weight of a positive row "
                    f"(above 0) or weights for 0 and 1, not {self.class_weight!r}."
                )

    def _weight_by_class(self) -> dict[int, Any]:
        given = {} if self.class_weight is None else self.class_weight
        return {0: 1.0, 1: 1.0} | (given if isinstance(given, dict) else {1: given})

    def _solve(
        self,
        X: Any,
        rows: np.ndarray,
        Y: np.ndarray,
        weights: np.ndarray,
        start: Solution | None = None,
    ) -> None:
        """Fit ``X[rows]`` to Y, from an earlier solution if there is one."""
        drawn = weights > 0
        if not drawn.any():
            raise InputError("All sample weights are zero. Give some row a weight above zero.")
        features, Y, weights = select_rows(X, rows[drawn]), Y[drawn], weights[drawn]
        positives, negatives = weights @ Y, weights @ ~Y
        varying = (positives > 0) & (negatives > 0)
        self.coef_ = np.zeros((Y.shape[1], X.shape[1]))
        # A constant label has no finite optimum. It keeps these odds, smoothed by half a row.
        self.intercept_ = np.log((positives + 0.5) / (negatives + 0.5))

        for panel in _panels(np.flatnonzero(varying)):
            positive, negative = self._class_weights(positives[panel], negatives[panel])
            cost = self.C * weights[:, None] * np.where(Y[:, panel], positive, negative)
            if start is None:
                coef = widen(self.coef_[panel].T)
                intercept = widen(np.log(positive * positives[panel] / negative / negatives[panel]))
            else:
                coef, intercept = widen(start[0][panel].T), widen(start[1][panel])
            minimise(features, widen(Y[:, panel]), widen(cost), coef, intercept, self.tol)
            self.coef_[panel] = coef.T[: len(panel)]
            self.intercept_[panel] = intercept[: len(panel)]

    def _class_weights(self, positives: np.ndarray, negatives: np.ndarray) -> tuple[Any, Any]:
        if self.class_weight == "balanced":
            half = (positives + negatives) / 2
            return half / positives, half / negatives
        by_class = self._weight_by_class()
        return by_class[1], by_class[0]

    def _margins(self, X: Any, rows: np.ndarray | None) -> np.ndarray:
        features = select_rows(*self._query_data(X, rows))
        parts = [
            features.times(widen(self.coef_[panel].T))[:, : len(panel)]
            for panel in _panels(np.arange(len(self.coef_)))
        ]
        return np.hstack(parts) + self.intercept_


def _panels(labels: np.ndarray) -> list[np.ndarray]:
    return [labels[at : at + _LABELS_AT_ONCE] for at in range(0, len(labels), _LABELS_AT_ONCE)]
