"""Fit any estimator on a fold's training rows and score its test rows, as a run would."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from icdbench.classifiers.base import as_matrix
from icdbench.classifiers.distances import SharedDistances
from icdbench.errors import InputError
from icdbench.methods.calling import FittedClassifier, Inputs, fit_classifier, fit_resamples
from icdbench.methods.contract import Contract, declared_contract
from icdbench.methods.wrapping import possible_contracts, wrap_on_data, wrap_on_samples


@dataclass(frozen=True)
class Fold:
    """Rows to fit on and rows to score.

    Attributes
    ----------
    X : sparse matrix, array, sequence of str or None
        One row per document.
    y : ndarray of shape (documents, labels)
        Only ``y[train]`` is read.
    train, test : ndarray of int
        Row numbers.
    groups : ndarray or None
        One group per document, for estimators whose ``fit`` takes ``groups``.
    distances : SharedDistances or None
        What is known already of the distances between the rows of X.
    """

    X: Any
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    groups: np.ndarray | None = None
    distances: SharedDistances | None = None

    def __post_init__(self) -> None:
        if not len(self.train) or not len(self.test):
            raise InputError(
                f"A fold has {len(self.train)} training and {len(self.test)} test documents, and "
                "needs some of each. Use fewer folds or more data."
            )
        # The kernels do not check bounds.
        arrays: tuple[Any, ...] = (self.X, self.y, self.distances and self.distances.squared)
        n = min(array.shape[0] for array in arrays if hasattr(array, "shape"))
        for rows in self.train, self.test:
            if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n:
                raise InputError(f"A fold's train and test must be row numbers from 0 to {n - 1}.")

    @property
    def y_train(self) -> np.ndarray:
        """The training rows' labels, as booleans."""
        return np.asarray(self.y[self.train], dtype=bool)


@dataclass(frozen=True)
class FoldScores:
    """A fitted model's answers.

    Attributes
    ----------
    scores : ndarray of float64, shape (test rows, labels)
        Probabilities where the model has them.
    predictions : ndarray of bool, shape (test rows, labels)
    train_predictions : ndarray of bool, shape (training rows, labels), or None
    coef : ndarray of float32, shape (labels, features), or None
        Linear models only.
    """

    scores: np.ndarray
    predictions: np.ndarray
    train_predictions: np.ndarray | None = None
    coef: np.ndarray | None = None


def score_fold(estimator: Any, fold: Fold, in_sample: bool = False) -> FoldScores:
    """Fit a copy of the estimator on the training rows, and score the test rows.

    Parameters
    ----------
    estimator : object
        Anything with ``fit`` and one of ``predict_proba``, ``decision_function`` and ``predict``.
        It is left unfitted.
    fold : Fold
    in_sample : bool
        Also predict the training rows, as stacking needs.

    Raises
    ------
    InputError
        If the estimator's answers have the wrong shape or values.
    """
    contract, training = _prepare(estimator, fold)
    model = fit_classifier(clone(estimator, safe=False), contract, training, fold.y_train)
    result = _score(model, replace(training, rows=fold.test, groups=None))
    if in_sample:
        return replace(result, train_predictions=model.score(training).predictions)
    return result


def score_resamples(
    estimator: Any, fold: Fold, counts: np.ndarray, keep_coef: bool = False
) -> list[FoldScores]:
    """Score the test rows once for each resample of the training rows.

    Parameters
    ----------
    estimator, fold
        As for `score_fold`.
    counts : ndarray of int, shape (resamples, training rows)
        How often each resample draws each training row.
    keep_coef : bool
        Keep each fit's coefficients, if the model has any.
    """
    contract, training = _prepare(estimator, replace(fold, distances=None))
    test = replace(training, rows=fold.test, groups=None)
    models = fit_resamples(clone(estimator, safe=False), contract, training, fold.y_train, counts)
    results = (_score(model, test) for model in models)
    return [result if keep_coef else replace(result, coef=None) for result in results]


def _prepare(estimator: Any, fold: Fold) -> tuple[Contract, Inputs]:
    contract = declared_contract(estimator) or _wrap(estimator, fold)
    X = as_matrix(fold.X) if contract.rows else fold.X
    groups = None if fold.groups is None else np.asarray(fold.groups)[fold.train]
    return contract, Inputs(X, fold.train, groups, distances=fold.distances or SharedDistances())


def _wrap(estimator: Any, fold: Fold) -> Contract:
    is_matrix = sparse.issparse(fold.X) or getattr(fold.X, "ndim", 1) == 2
    possible = possible_contracts(estimator, on_text=not is_matrix)
    found = wrap_on_samples(estimator, possible)
    return found or wrap_on_data(estimator, possible, fold.X, fold.train, fold.y_train)


def _score(model: FittedClassifier, test: Inputs) -> FoldScores:
    answers = model.score(test)
    features = test.X.shape[1] if getattr(test.X, "ndim", 1) == 2 else 0
    return FoldScores(answers.scores, answers.predictions, coef=model.coefficients(features))
