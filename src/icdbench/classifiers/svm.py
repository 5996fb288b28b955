"""A support vector machine per label, all on one RBF kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.svm import SVC

from icdbench.classifiers.base import MultilabelClassifier, as_matrix, varying_labels
from icdbench.classifiers.distances import distance_blocks, squared_distances
from icdbench.classifiers.records import Fold, FoldScores
from icdbench.errors import unknown

_GAMMA_RULES = ("auto", "scale")
_CACHE_MEGABYTES = 1024


class RbfSvm(MultilabelClassifier):
    """scikit-learn's ``SVC`` for each label, with the kernel computed once.

    The kernel is float64: with a small gamma its entries differ only from the fifth digit on.

    Parameters
    ----------
    C : float
        The cost of a margin violation.
    gamma : "auto", "scale" or float
        "auto" is 1 / features; "scale" divides that by the variance of the training features.
    """

    shares = "distances"

    def __init__(self, C: float = 2.0, gamma: str | float = "auto") -> None:
        self.C = C
        self.gamma = gamma

    def decision_function(self, X: Any) -> np.ndarray:
        """Signed margins, with a column per label."""
        margins = self._scores(self._query_data(X))
        return margins if self.multilabel_ else margins[:, 0]

    def _check_settings(self) -> None:
        self._require_positive("C")
        if not isinstance(self.gamma, str):
            self._require_positive("gamma")
        elif self.gamma not in _GAMMA_RULES:
            raise unknown("RbfSvm gamma", self.gamma, _GAMMA_RULES)

    def _fit(self, X: Any, Y: np.ndarray) -> None:
        self.references_ = X
        self._choose_gamma(X.shape[1], lambda: X)
        distances = squared_distances(X)
        if distances is None:  # libsvm then computes kernel rows as it needs them, label by label
            self._solve(_for_libsvm(X), Y, "rbf")
        else:
            self._solve(self._to_kernel(distances), Y, "precomputed")

    def _scores(self, X: Any) -> np.ndarray:
        blocks = distance_blocks(X, self.references_)
        return np.vstack([self._margins(self._to_kernel(block)) for _, block in blocks])

    def _score_fold(self, fold: Fold, in_sample: bool) -> FoldScores:
        distances = fold.distances
        if distances is None:
            return super()._score_fold(fold, in_sample)

        def kernel(rows: np.ndarray) -> np.ndarray:
            return self._to_kernel(np.asarray(distances[np.ix_(rows, fold.train)]))

        self._choose_gamma(fold.X.shape[1], lambda: as_matrix(fold.X)[fold.train])
        on_train = kernel(fold.train)
        self._solve(on_train, fold.y_train, "precomputed")
        return self._answers(
            lambda rows: self._margins(on_train if rows is fold.train else kernel(rows)),
            fold,
            in_sample,
        )

    def _choose_gamma(self, n_features: int, training_rows: Callable[[], Any]) -> None:
        if self.gamma == "scale":
            X = training_rows().astype(np.float64)
            variance = X.power(2).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
            self.gamma_ = 1 / (n_features * variance) if variance > 0 else 1.0
        else:
            self.gamma_ = 1 / n_features if self.gamma == "auto" else float(self.gamma)

    def _to_kernel(self, squared: np.ndarray) -> np.ndarray:
        """Overwrite squared distances with the kernel."""
        squared *= -self.gamma_
        return np.exp(squared, out=squared)

    def _solve(self, inputs: Any, Y: np.ndarray, kernel: str) -> None:
        self.dual_coef_ = np.zeros(Y.shape)
        self.intercept_ = np.where(Y[0], 1.0, -1.0)  # stands for the constant labels
        # A seed keeps SVC from drawing on NumPy's global generator; the fit does not use it.
        svc = SVC(
            C=self.C, kernel=kernel, gamma=self.gamma_, cache_size=_CACHE_MEGABYTES, random_state=0
        )
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for label in np.flatnonzero(varying_labels(Y)):
                svc.fit(inputs, Y[:, label])
                dual = svc.dual_coef_.toarray() if sparse.issparse(inputs) else svc.dual_coef_
                self.dual_coef_[svc.support_, label] = dual[0]
                self.intercept_[label] = svc.intercept_[0]

    def _margins(self, kernel: np.ndarray) -> np.ndarray:
        return kernel @ self.dual_coef_ + self.intercept_


def _for_libsvm(X: Any) -> Any:
    X = X.astype(np.float64)
    if sparse.issparse(X):
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, msg="libsvm")
    return X
