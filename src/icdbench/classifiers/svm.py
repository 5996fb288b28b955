"""A support vector machine per label, all on one RBF kernel."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.svm import SVC

from icdbench.classifiers.base import varying_labels
from icdbench.classifiers.distance_base import DistanceClassifier
from icdbench.classifiers.distances import Distances
from icdbench.engine.step import Cost
from icdbench.errors import unknown
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload

_GAMMA_RULES = ("auto", "scale")
_CACHE_MEGABYTES = 1024


class RbfSvm(DistanceClassifier):
    """scikit-learn's ``SVC`` for each label, with the kernel computed once.

    The kernel is float64: with a small gamma its entries differ only from the fifth digit on.

    Parameters
    ----------
    C : float
        The cost of a margin violation.
    gamma : "auto", "scale" or float
        "auto" is 1 / features; "scale" divides that by the variance of the training features.
    """

    _threshold = 0.0

    def __init__(self, C: float = 2.0, gamma: str | float = "auto") -> None:
        self.C = C
        self.gamma = gamma

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(scores="margins", rows=True, distances=True)

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`."""
        return workload.cost(workload.fitted**2 * workload.labels * 4e-9)

    def decision_function(
        self, X: Any, rows: np.ndarray | None = None, distances: Distances | None = None
    ) -> np.ndarray:
        """Signed margins, with a column per label. Parameters are as in ``fit``."""
        return self._as_margins(self._score_rows(X, rows, distances))

    def _check_settings(self) -> None:
        self._require_positive("C")
        if not isinstance(self.gamma, str):
            self._require_positive("gamma")
        elif self.gamma not in _GAMMA_RULES:
            raise unknown("RbfSvm gamma", self.gamma, _GAMMA_RULES)

    def _fit(self, distances: Distances, Y: np.ndarray) -> None:
        self.gamma_ = self._chosen_gamma(distances)
        squared = distances.among_references()
        if squared is None:  # libsvm then computes kernel rows as it needs them, label by label
            self._solve(_for_libsvm(distances.references()), Y, "rbf")
        else:
            self._solve(self._to_kernel(squared), Y, "precomputed")

    def _scores(self, distances: Distances) -> np.ndarray:
        kernels = map(self._to_kernel, distances.squared_blocks())
        return np.vstack([kernel @ self.dual_coef_ + self.intercept_ for kernel in kernels])

    def _chosen_gamma(self, distances: Distances) -> float:
        if self.gamma == "auto":
            return 1 / self.n_features_in_
        if self.gamma != "scale":
            return float(self.gamma)
        X = distances.references().astype(np.float64)
        variance = X.power(2).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
        return 1 / (self.n_features_in_ * variance) if variance > 0 else 1.0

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


def _for_libsvm(X: Any) -> Any:
    X = X.astype(np.float64)
    if sparse.issparse(X):
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, msg="libsvm")
    return X
