"""Fit any estimator on a fold's training rows and score its test rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from icdbench.classifiers.adapter import score_any_estimator
from icdbench.classifiers.base import MultilabelClassifier
from icdbench.classifiers.records import Fold, FoldScores

__all__ = ["Fold", "FoldScores", "score_fold", "score_resamples"]


def score_fold(estimator: Any, fold: Fold, in_sample: bool = False) -> FoldScores:
    """Fit a copy of the estimator on the training rows, and score the test rows.

    Parameters
    ----------
    estimator : object
        One of this package's classifiers, or anything with ``fit`` and one of
        ``predict_proba``, ``decision_function`` and ``predict``. It is left unfitted.
    fold : Fold
    in_sample : bool
        Also predict the training rows, as stacking needs.

    Raises
    ------
    InputError
        If the estimator's answers have the wrong shape or values.
    """
    if _is_built_in(estimator):
        return _checked_copy(estimator)._score_fold(fold, in_sample)
    return score_any_estimator(estimator, fold, in_sample)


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
    if _is_built_in(estimator) and hasattr(estimator, "_score_resamples"):
        results = _checked_copy(estimator)._score_resamples(fold, counts)
    else:
        results = (
            score_fold(estimator, replace(fold, train=fold.train.repeat(drawn), neighbours=None))
            for drawn in counts
        )
    return [result if keep_coef else replace(result, coef=None) for result in results]


def _is_built_in(estimator: Any) -> bool:
    # The short cuts go round fit and predict, which a user's subclass may have overridden.
    return isinstance(estimator, MultilabelClassifier) and (
        type(estimator).__module__.rpartition(".")[0] == __package__
    )


def _checked_copy(estimator: Any) -> Any:
    estimator._check_settings()
    return clone(estimator)
