"""The scikit-learn interface that the classifiers have in common."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from icdbench.classifiers.records import Fold, FoldScores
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
    """Fits a 0/1 matrix with a column per label, or a 1-D target with two classes.

    A subclass gives ``_fit(X, Y)`` and ``_scores(X)``, both with a column per label.
    """

    _threshold = 0.0

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from features X (documents × features) and y (documents × labels)."""
        self._fit(*self._training_data(X, y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predicted labels, in the form that ``fit`` was given."""
        positive = self._scores(self._query_data(X)) > self._threshold
        if self.multilabel_:
            return positive.astype(self.label_dtype_)
        return np.where(positive[:, 0], self.classes_[-1], self.classes_[0])

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        raise NotImplementedError

    def _scores(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def _training_data(self, X: Any, y: Any) -> tuple[Any, np.ndarray]:
        self._check_settings()
        X, y = validate_data(self, X, y, multi_output=True, **_MATRIX)
        return _canonical(X), self._label_matrix(y.toarray() if sparse.issparse(y) else y)

    def _label_matrix(self, y: np.ndarray) -> np.ndarray:
        self.multilabel_ = y.ndim == 2
        self.label_dtype_ = y.dtype
        if self.multilabel_:
            if not ((y == 0) | (y == 1)).all():
                raise InputError("A label matrix may hold only 0 and 1: one column per label.")
            self.classes_ = np.arange(y.shape[1])
            return y.astype(bool)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise InputError(
                "Only binary classification is supported. Give a 0/1 column for each class."
            )
        if len(self.classes_) == 1 and self.classes_[0] in (0, 1):
            self.classes_ = np.array([0, 1], dtype=y.dtype)
        return (y == self.classes_[-1])[:, None]

    def _query_data(self, X: Any) -> Any:
        check_is_fitted(self)
        return _canonical(validate_data(self, X, reset=False, **_MATRIX))

    def _score_fold(self, fold: Fold, in_sample: bool) -> FoldScores:
        """Fit and score. Overridden where a fold's shared work can be used."""
        X = as_matrix(fold.X)
        self.fit(X[fold.train], fold.y_train)
        return self._answers(lambda rows: self._scores(X[rows]), fold, in_sample)

    def _answers(
        self, score_rows: Callable[[np.ndarray], np.ndarray], fold: Fold, in_sample: bool
    ) -> FoldScores:
        scores = score_rows(fold.test)
        on_train = score_rows(fold.train) > self._threshold if in_sample else None
        return FoldScores(scores, scores > self._threshold, on_train)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags


class ProbabilityClassifier(MultilabelClassifier):
    """A classifier whose scores are probabilities."""

    _threshold = 0.5

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column per label; after fitting a 1-D target, a column per class."""
        positive = self._scores(self._query_data(X))
        return positive if self.multilabel_ else np.hstack([1 - positive, positive])
