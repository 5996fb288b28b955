"""Ridge regression in which each label weighs the features in its own way."""

import numpy as np
from scipy import sparse

from icdbench.classifiers.conjugate_gradients import conjugate_gradients
from icdbench.classifiers.products import SparseRows, aligned_zeros, widen

_PENALTY = 1.5  # relative to the mean squared length of a document's weighted features
_PSEUDO_DOCUMENTS = 4  # how much evidence it takes to move a feature's rate from its prior
_TOLERANCE = 0.01
_MAX_STEPS = 50
_LABELS_AT_ONCE = 32  # bounds the working memory


def fit_ridge(
    present: sparse.csr_matrix,
    features: sparse.csr_matrix,
    Y: np.ndarray,
    specificity: sparse.csc_matrix | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit standardised labels to ``present @ features``.

    Parameters
    ----------
    present, features
        Documents × mentions, and mentions × features.
    Y
        Documents × labels, 0 or 1.
    specificity
        Features × labels, in [0, 1): what is known beforehand of each feature pointing to each
        label. None turns off naive Bayes weighting, and all features weigh the same.

    Returns
    -------
    weights, intercepts
        Features × labels, and one per label. Both are zero for a constant label.
    """
    weights = np.zeros((features.shape[1], Y.shape[1]), np.float32)
    switched_on = features.sign().T
    documents = np.asarray(present.sum(axis=0)).ravel()
    seen = (switched_on @ documents)[:, None]
    mean_square = features.power(2).T @ (present.power(2).T @ np.ones(len(Y), np.float32)) / len(Y)
    varying = np.flatnonzero(Y.any(axis=0) & ~Y.all(axis=0))
    for start in range(0, len(varying), _LABELS_AT_ONCE):
        labels = varying[start : start + _LABELS_AT_ONCE]
        y = Y[:, labels].astype(np.float32)
        rate = y.mean(axis=0)
        if specificity is None:
            freedom = np.ones((len(seen), len(labels)), np.float32)
        else:
            positive = switched_on @ (present.T @ y)
            freedom = _log_odds_ratio(positive, seen, rate, specificity[:, labels].toarray()) ** 2
        freedom *= seen > 0
        freedom /= np.maximum(mean_square @ freedom, 1e-12)
        target = (y - rate) / np.sqrt(rate * (1 - rate))
        solved = _solve(present, features, widen(freedom.astype(np.float32)), widen(target))
        weights[:, labels] = solved[:, : len(labels)]
    return weights, -(features.T @ documents / len(Y)) @ weights


def _log_odds_ratio(
    positive: np.ndarray, seen: np.ndarray, rate: np.ndarray, specificity: np.ndarray
) -> np.ndarray:
    """The log odds of the label given the feature, less its log odds overall."""
    expected = _PSEUDO_DOCUMENTS * (1 - rate) * (1 - specificity)
    negative = np.maximum(seen - positive, 0) + expected
    return np.log((positive + _PSEUDO_DOCUMENTS - expected) / negative * ((1 - rate) / rate))


def _solve(
    present: sparse.csr_matrix, features: sparse.csr_matrix, freedom: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Conjugate gradients on the dual problem, for all labels in the same sparse products.

    `freedom` is each weight's prior variance. Centring the products leaves the intercept free.
    """

    by_document, by_mention = (SparseRows(X, np.arange(X.shape[0])) for X in (present, features))

    def weights_of(dual: np.ndarray) -> np.ndarray:
        mentions = aligned_zeros((present.shape[1], dual.shape[1]), np.float32)
        by_document.transposed_times(dual, mentions)
        weights = aligned_zeros(freedom.shape, np.float32)
        by_mention.transposed_times(mentions, weights)
        weights *= freedom
        return weights

    def kernel_times(direction: np.ndarray) -> np.ndarray:
        image = by_document.times(by_mention.times(weights_of(direction)))
        image += _PENALTY * direction - image.mean(axis=0)
        return image

    dual, _ = conjugate_gradients(kernel_times, target, _TOLERANCE, _MAX_STEPS)
    return weights_of(dual)
