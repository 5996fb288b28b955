"""A linear model for thousands of labels."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.many_labels import calibration
from icdbench.classifiers.many_labels.features import Features, as_sparse
from icdbench.classifiers.many_labels.forecast import forecast
from icdbench.classifiers.many_labels.held_out import held_out_tallies
from icdbench.classifiers.many_labels.margins import find_margins
from icdbench.classifiers.many_labels.panels import in_threads, panels
from icdbench.classifiers.many_labels.weights import Training, most_weights
from icdbench.classifiers.products import SparseRows
from icdbench.engine.step import Cost
from icdbench.errors import InputError
from icdbench.methods.contract import Contract
from icdbench.methods.costs import Workload

_THREADS = 8
_SCORES_AT_ONCE = 2**17  # few enough to stay in the processor's cache
_SPARSE_ARRAYS = ("data", "indices", "indptr")


class Linear(MultilabelClassifier):
    """One linear classifier for each of up to tens of thousands of labels.

    Each has the squared hinge loss, and an L2 penalty that is lighter on the terms that go with
    its label. Its margins become probabilities by a curve that is fitted on held-out training
    rows. The result does not depend on the scale of X, nor on the number of threads.

    Parameters
    ----------
    C : float
        Inverse strength of the penalty.
    tol : float
        Stop once a pass over the rows gains less than this share of the objective.
    random_state : int, RandomState or None
        For the order of the rows, and for which of them are held out.

    Attributes
    ----------
    coef_ : CSC array of float32, shape (labels, features)
        The weights behind the margins. Those with the least effect have been dropped.
    intercept_ : ndarray of shape (labels,)
    curves_ : ndarray of shape (labels, 5)
        The offset and slopes that turn a label's margins into log odds.
    """

    def __init__(self, C: float = 0.15, tol: float = 0.04, random_state: Any = 0) -> None:
        self.C = C
        self.tol = tol
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(
            rows=True, sparse_labels=True, groups=True, seed_name="linear", threads=_THREADS
        )

    def cost(self, workload: Workload) -> Cost:
        """A forecast for a `workload`, in seconds of one core."""
        return forecast(workload)

    def fit(self, X: Any, y: Any, groups: Any = None, rows: np.ndarray | None = None) -> Self:
        """Learn from the training documents.

        Parameters
        ----------
        X : array or sparse matrix of shape (documents, features)
        y : array or sparse matrix of shape (documents, labels)
        groups : array, optional
            Each document's patient. Those of one patient are held out together.
        rows : ndarray of int, optional
            The rows of X that y and the groups are for, as a run supplies them.
        """
        X, rows, truth = self._training_data(X, y, rows)
        groups = np.arange(len(rows)) if groups is None else np.asarray(groups)
        if groups.shape != (len(rows),) or truth.shape[0] != len(rows):
            raise InputError("y and groups must each have one entry for each training row.")
        Y = sparse.csc_array(truth)
        counts = np.diff(Y.indptr)

        labels = len(counts)
        self.coef_ = sparse.csc_array((labels, X.shape[1]), dtype=np.float32)
        self.intercept_ = np.zeros(labels, np.float32)
        self.curves_ = np.zeros((labels, calibration.PARAMETERS), np.float32)
        self.curves_[:, 0] = np.where(counts > 0, calibration.ALWAYS, calibration.NEVER)

        # Labels of like frequency share a panel, as they need as many passes and updates.
        order = np.argsort(-counts, kind="stable")
        varying = order[(counts[order] > 0) & (counts[order] < len(rows))]
        if len(varying):
            self._fit_labels(Features.of(X, rows), Y[:, varying], groups, varying)
        return self

    def predict_proba(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """A float32 column per label, or per class after a 1-D target, for X or ``X[rows]``."""
        return self._as_probabilities(self._probabilities(X, rows))

    def predict(self, X: Any, rows: np.ndarray | None = None) -> np.ndarray:
        """The labels of X or ``X[rows]`` that are likelier than not, in the form of `fit`'s y."""
        return self._as_predictions(self._probabilities(X, rows))

    decide = MultilabelClassifier.decide  # which speaks for this `predict`

    def save_state(self) -> dict[str, Any]:
        """What scoring needs."""
        names = ("intercept_", "curves_", "n_features_in_", "multilabel_")
        state = {name: getattr(self, name) for name in names}
        return state | {name: getattr(self.coef_, name) for name in _SPARSE_ARRAYS}

    def load_state(self, state: dict[str, Any]) -> None:
        """Take on a `state` that `save_state` returned."""
        state = dict(state)
        arrays = tuple(state.pop(name) for name in _SPARSE_ARRAYS)
        for name, value in state.items():
            setattr(self, name, value)
        self.coef_ = sparse.csc_array(arrays, (len(self.intercept_), self.n_features_in_))

    def _check_settings(self) -> None:
        self._require_positive("C", "tol")

    def _label_matrix(self, y: Any) -> Any:
        if not sparse.issparse(y):
            return super()._label_matrix(y)
        y = sparse.csc_array(y, copy=True)
        y.sum_duplicates()
        y.eliminate_zeros()
        super()._label_matrix(y.data[:, None])  # checks the values, and notes their type
        self.classes_ = np.arange(y.shape[1])
        return y.astype(bool)

    def _fit_labels(
        self, features: Features, Y: Any, groups: np.ndarray, labels: np.ndarray
    ) -> None:
        """Fit the columns of Y, which are these `labels`."""
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        training = Training(self.C, self.tol, seed, most_weights(len(labels)))
        tallies = held_out_tallies(training, features, Y, groups)
        self.curves_[labels] = calibration.fit_curves(tallies, np.diff(Y.indptr) / Y.shape[0])

        parts = in_threads(lambda at: training.fit_panel(features, Y[:, at]), panels(len(labels)))
        self.intercept_[labels] = np.concatenate([part[1] for part in parts])
        stacked = sparse.vstack([part[0] for part in parts], format="csr")
        del parts
        stacked = stacked[np.argsort(labels)]  # in two steps, to hold only two copies at a time
        stacked = stacked.tocsc()
        entries = (stacked.data, np.sort(labels).astype(np.int32)[stacked.indices], stacked.indptr)
        self.coef_ = sparse.csc_array(entries, self.coef_.shape)
        if features.centre is not None:
            self.intercept_ -= self.coef_ @ features.centre

    def _probabilities(self, X: Any, rows: np.ndarray | None) -> np.ndarray:
        X, rows = self._query_data(X, rows)
        scores = np.empty((len(rows), len(self.intercept_)), np.float32)

        def score(block: slice) -> None:
            features = SparseRows(*as_sparse(X, rows[block]))
            margins = find_margins(features, self.coef_, self.intercept_)
            scores[block] = calibration.probabilities(margins, self.curves_)

        step = max(_SCORES_AT_ONCE // max(scores.shape[1], 1), 1)
        in_threads(score, [slice(start, start + step) for start in range(0, len(rows), step)])
        return scores
