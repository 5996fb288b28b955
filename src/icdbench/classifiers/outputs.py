"""Read and check the answers of a user's fitted estimator."""

from typing import Any

import numpy as np
from scipy import sparse

from icdbench.errors import InputError

SCORING_METHODS = ("predict_proba", "decision_function", "predict")


def read_scores(model: Any, X: Any, shape: tuple[int, ...]) -> np.ndarray:
    """The finest scores that the model gives, as float64 of the given shape."""
    method = _scoring_method(model)
    scores = _call(model, method, X, shape)
    if method == "predict_proba" and not ((scores >= -1e-6) & (scores <= 1 + 1e-6)).all():
        raise _broken(
            model, method, "values outside 0 to 1", "Name it decision_function if they are margins"
        )
    return scores


def read_predictions(model: Any, X: Any, shape: tuple[int, ...]) -> np.ndarray:
    """The model's own decisions; failing that, its scores cut at their natural threshold."""
    if not hasattr(model, "predict"):
        threshold = 0.5 if _scoring_method(model) == "predict_proba" else 0.0
        return read_scores(model, X, shape) > threshold
    predictions = _call(model, "predict", X, shape)
    if not ((predictions == 0) | (predictions == 1)).all():
        raise _broken(
            model,
            "predict",
            "values other than 0 and 1",
            "Return real scores from predict_proba or decision_function",
        )
    return predictions == 1


def _scoring_method(model: Any) -> str:
    return next(method for method in SCORING_METHODS if hasattr(model, method))


def _call(model: Any, method: str, X: Any, shape: tuple[int, ...]) -> np.ndarray:
    answer = getattr(model, method)(X)
    try:
        values = np.asarray(answer.toarray() if sparse.issparse(answer) else answer, dtype=float)
    except (TypeError, ValueError):
        raise _broken(model, method, "no array of numbers", "Return a NumPy array") from None
    by_class = method != "predict"
    if by_class and len(shape) == 2 and values.shape == (shape[1], shape[0], 2):
        values = values[:, :, 1].T  # a list with an array per label, as from forests
    elif len(shape) == 1 and values.shape in {(*shape, 1), (*shape, 1 + by_class)}:
        values = values[:, -1]
    if values.shape != shape:
        raise _broken(
            model,
            method,
            f"shape {values.shape} where {shape} was expected",
            "Return a row per document and a column per label",
        )
    if not np.isfinite(values).all():
        raise _broken(model, method, "NaN or infinity", "Return a finite value for each document")
    return values


def _broken(model: Any, method: str, what: str, fix: str) -> InputError:
    return InputError(f"{type(model).__name__}.{method} returned {what}. {fix}.")
