"""Run a user's estimator on a multi-label fold, whichever kind of input it takes.

Most hand-written estimators declare no scikit-learn tags, so where the tags do not settle it the
ways of calling are tried in turn: all labels at once, then one by one; sparse, then dense.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from icdbench.classifiers.base import varying_labels
from icdbench.classifiers.outputs import SCORING_METHODS, read_predictions, read_scores
from icdbench.classifiers.records import Fold, FoldScores
from icdbench.errors import InputError

DENSE_BYTES = 2 * 2**30
_WRONG_KIND_OF_INPUT = (ValueError, TypeError, LookupError, AttributeError, AssertionError)


@dataclass(frozen=True)
class _Job:
    estimator: Any
    train: Any
    test: Any
    fit_arguments: dict[str, Any]
    in_sample: bool


def score_any_estimator(estimator: Any, fold: Fold, in_sample: bool) -> FoldScores:
    """Score a fold through the estimator's public methods alone."""
    if not hasattr(estimator, "fit") or not any(hasattr(estimator, m) for m in SCORING_METHODS):
        raise InputError(
            f"{type(estimator).__name__} is not a classifier: it needs fit(X, y) and one of "
            f"{', '.join(SCORING_METHODS)}."
        )
    Y = fold.y_train
    # One that is told the labels' names must get every column; others may fail on a constant one.
    fitted = np.ones(Y.shape[1], bool) if hasattr(estimator, "labels") else varying_labels(Y)
    takes_groups = fold.groups is not None and has_fit_parameter(estimator, "groups")
    arguments = {"groups": _take(fold.groups, fold.train)} if takes_groups else {}
    job = _Job(estimator, _take(fold.X, fold.train), _take(fold.X, fold.test), arguments, in_sample)

    predictions = np.tile(Y[0], (len(fold.test), 1))
    result = FoldScores(predictions.astype(float), predictions, Y.copy() if in_sample else None)
    if not fitted.any():
        return result
    part = _first_that_works(job, Y[:, fitted].astype(int))
    result.scores[:, fitted] = part.scores
    result.predictions[:, fitted] = part.predictions
    if result.train_predictions is not None:
        result.train_predictions[:, fitted] = part.train_predictions
    if part.coef is None:
        return result
    coef = np.zeros((len(fitted), part.coef.shape[1]), np.float32)
    coef[fitted] = part.coef
    return replace(result, coef=coef)


def _take(X: Any, rows: np.ndarray) -> Any:
    if sparse.issparse(X):
        part = X.tocsr()[rows]
        if max(part.nnz, *part.shape) < 2**31:  # libsvm, liblinear and trees refuse 64-bit indices
            part.indices, part.indptr = sparse.safely_cast_index_arrays(part)
        return part
    if isinstance(X, np.ndarray):
        return X[rows]
    return X.take(rows) if hasattr(X, "take") else [X[row] for row in rows]


def _first_that_works(job: _Job, Y: np.ndarray) -> FoldScores:
    errors: list[Exception] = []
    for form in _input_forms(job):
        for way in _ways_to_fit(job.estimator, Y.shape[1]):
            try:
                return way(form, Y)
            except _WRONG_KIND_OF_INPUT as raised:
                errors.append(raised)
    # A complaint about its answers means that it did fit, so that way was the one it expects.
    error = next((error for error in errors if isinstance(error, InputError)), errors[-1])
    for message in dict.fromkeys(repr(other) for other in errors if repr(other) != repr(error)):
        error.add_note(f"Called another way, it raised {message}")
    if sparse.issparse(job.train) and not _fits_dense(job) and "dense" in str(error):
        raise InputError(
            f"{type(job.estimator).__name__} needs dense features, which would take over "
            f"{DENSE_BYTES / 2**30:g} GiB. Use a dense embedding, or put TruncatedSVD before it."
        ) from error
    raise error


def _input_forms(job: _Job) -> Iterator[_Job]:
    yield job
    if sparse.issparse(job.train) and _fits_dense(job):
        yield replace(job, train=job.train.toarray(), test=job.test.toarray())


def _fits_dense(job: _Job) -> bool:
    rows = job.train.shape[0] + job.test.shape[0]
    return rows * job.train.shape[1] * job.train.dtype.itemsize <= DENSE_BYTES


def _ways_to_fit(estimator: Any, n_labels: int) -> list[Callable[[_Job, np.ndarray], FoldScores]]:
    if hasattr(estimator, "labels") or (n_labels > 1 and _declares_multilabel(estimator)):
        return [_fit_once]
    # Up to two labels, a single-label model's columns for its classes could pass for the labels'.
    return [_fit_per_label, _fit_once] if n_labels <= 2 else [_fit_once, _fit_per_label]


def _declares_multilabel(estimator: Any) -> bool:
    try:
        tags = get_tags(estimator).classifier_tags
    except AttributeError:  # not derived from BaseEstimator
        return False
    # A pipeline or a search takes the tag from its last step, which the others may not live up to.
    wraps = hasattr(estimator, "steps") or hasattr(estimator, "cv")
    return bool(tags and tags.multi_label) and not wraps


def _fit_once(job: _Job, y: np.ndarray) -> FoldScores:
    model = clone(job.estimator, safe=False)
    model.fit(job.train, y, **job.fit_arguments)
    n_test = job.test.shape[0] if hasattr(job.test, "shape") else len(job.test)
    test_shape = (n_test, *y.shape[1:])
    return FoldScores(
        read_scores(model, job.test, test_shape),
        read_predictions(model, job.test, test_shape),
        read_predictions(model, job.train, y.shape) if job.in_sample else None,
        _coefficients(model, job.train, y),
    )


def _fit_per_label(job: _Job, Y: np.ndarray) -> FoldScores:
    parts: list[Any] = [_fit_once(job, np.ascontiguousarray(y)) for y in Y.T]
    linear = all(part.coef is not None for part in parts)
    return FoldScores(
        np.column_stack([part.scores for part in parts]),
        np.column_stack([part.predictions for part in parts]),
        np.column_stack([part.train_predictions for part in parts]) if job.in_sample else None,
        np.vstack([part.coef for part in parts]) if linear else None,
    )


def _coefficients(model: Any, X: Any, y: np.ndarray) -> np.ndarray | None:
    coef = getattr(model, "coef_", None)
    if not isinstance(coef, np.ndarray):
        return None
    coef = np.atleast_2d(coef)
    one_row_per_label = (y[0].size, *getattr(X, "shape", ())[1:])
    return coef.astype(np.float32) if coef.shape == one_row_per_label else None
