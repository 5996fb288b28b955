"""The scikit-learn interface that the classifiers have in common."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from icdbench.errors import InputError
from icdbench.parameters import Checked

_MATRIX: dict[str, Any] = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


def as_matrix(X: Any) -> Any:
    """X as a finite float array or CSR matrix with no repeated entry; copied only if need be."""
    return _canonical(check_array(X, **_MATRIX))


def _canonical(X: Any) -> Any:
    if sparse.issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def varying_labels(Y: np.ndarray) -> np.ndarray:
    """Which columns of a boolean matrix hold both values."""
    return (Y[0] != Y).any(axis=0)


class MultilabelClassifier(Checked, ClassifierMixin, BaseEstimator):
    """Fits a 0/1 matrix with a column per label, or a 1-D target with two classes."""

    _threshold = 0.5

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Which of the documents × labels `scores` are predicted."""
        return scores > self._threshold

    def _training_data(
        self, X: Any, y: Any, rows: np.ndarray | None = None
    ) -> tuple[Any, np.ndarray, np.ndarray]:
        """The checked matrix, its training rows, and their labels as booleans."""
        self._check_settings()
        if rows is None:
            X, y = validate_data(self, X, y, multi_output=True, **_MATRIX)
            X, rows = _canonical(X), np.arange(X.shape[0])
        else:  # the whole matrix, which the run has checked
            self.n_features_in_ = X.shape[1]
        return X, rows, self._label_matrix(y)

    def _query_data(self, X: Any, rows: np.ndarray | None = None) -> tuple[Any, np.ndarray]:
        check_is_fitted(self)
        if rows is not None:
            return X, rows
        X = _canonical(validate_data(self, X, reset=False, **_MATRIX))
        return X, np.arange(X.shape[0])

    def _label_matrix(self, y: Any) -> np.ndarray:
        y = y if sparse.issparse(y) else np.asarray(y)
        self.multilabel_ = y.ndim == 2
        self.label_dtype_ = y.dtype
        if self.multilabel_:
            values = y.data if sparse.issparse(y) else y
            if not ((values == 0) | (values == 1)).all():
                raise InputError("A label matrix may hold only 0 and 1: one column per label.")
            self.classes_ = np.arange(y.shape[1])
            return y.astype(bool).toarray() if sparse.issparse(y) else y.astype(bool)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise InputError(
                "Only binary classification is supported. Give a 0/1 column for each class."
            )
        if len(self.classes_) == 1 and self.classes_[0] in (0, 1):
            self.classes_ = np.array([0, 1], dtype=y.dtype)
        return (y == self.classes_[-1])[:, None]

    def _as_predictions(self, scores: np.ndarray) -> np.ndarray:
        positive = self.decide(scores)
        if self.multilabel_:
            return positive.astype(getattr(self, "label_dtype_", int))  # a stored model has none
        return np.where(positive[:, 0], self.classes_[-1], self.classes_[0])

    def _as_probabilities(self, positive: np.ndarray) -> np.ndarray:
        return positive if self.multilabel_ else np.hstack([1 - positive, positive])

    def _as_margins(self, margins: np.ndarray) -> np.ndarray:
        return margins if self.multilabel_ else margins[:, 0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags


class PlainClassifier(MultilabelClassifier):
    """One that needs only X and y. A subclass gives ``_fit`` and ``_probabilities``."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from features X (documents × features) and y (documents × labels)."""
        X, _, Y = self._training_data(X, y)
        self._fit(X, Y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column per label for each row of X; after a 1-D target, a column per class."""
        X, _ = self._query_data(X)
        return self._as_probabilities(self._probabilities(X))

    def predict(self, X: Any) -> np.ndarray:
        """The predicted labels of each row of X, in the form that ``fit`` was given."""
        X, _ = self._query_data(X)
        return self._as_predictions(self._probabilities(X))

    decide = MultilabelClassifier.decide  # which speaks for this `predict`

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        raise NotImplementedError

    def _probabilities(self, X: Any) -> np.ndarray:
        raise NotImplementedError
