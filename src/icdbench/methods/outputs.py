"""Reading and checking what a fitted estimator returns."""

from typing import Any

import numpy as np
from scipy import sparse

from icdbench.errors import InputError

_ROUNDING = 1e-6


def checked_answer(answer: Any, method: str, shape: tuple[int, int]) -> np.ndarray:
    """A classifier's answer as floats, with a row per document and a column per label.

    Parameters
    ----------
    answer : object
        In any of the layouts that scikit-learn's classifiers use.
    method : {"predict_proba", "decision_function", "predict"}
        Where it came from.
    shape : (int, int)
        The documents and labels that it should cover.
    """

    def broken(what: str, fix: str) -> InputError:
        return InputError(f"{method}() returned {what}. {fix}.")

    try:
        values = np.asarray(answer.toarray() if sparse.issparse(answer) else answer)
        values = values if values.dtype == np.float32 else values.astype(float, copy=False)
    except (TypeError, ValueError):
        raise broken("no array of numbers", "Return a NumPy array") from None
    values = _by_label(values, shape, has_classes=method != "predict")
    if values.shape != shape:
        raise broken(
            f"shape {values.shape} where {shape} was expected",
            "Return a row per document and a column per label",
        )
    if not np.isfinite(values).all():
        raise broken("NaN or infinity", "Return a finite value for each document")
    if method == "predict_proba" and (values.min() < -_ROUNDING or values.max() > 1 + _ROUNDING):
        raise broken("values outside 0 to 1", "Name it decision_function if they are margins")
    if method == "predict" and not ((values == 0) | (values == 1)).all():
        raise broken(
            "values other than 0 and 1",
            "Return real scores from predict_proba or decision_function",
        )
    return values


def _by_label(values: np.ndarray, shape: tuple[int, int], has_classes: bool) -> np.ndarray:
    """Keep the positive class, where there is a column for each class."""
    documents, labels = shape
    if has_classes and values.shape == (
        labels,
        documents,
        2,
    ):  # an array per label, as from forests
        return values[:, :, 1].T
    if has_classes and labels == 1 and values.shape == (documents, 2):
        return values[:, 1:]
    if labels == 1 and values.shape == (documents,):
        return values[:, None]
    return values


def checked_matrix(output: Any, documents: int) -> Any:
    """An embedding's output as a finite float array or CSR matrix with a row for each document."""
    matrix: Any = sparse.csr_matrix(output) if sparse.issparse(output) else np.asarray(output)
    if matrix.ndim != 2 or matrix.shape[0] != documents or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"An embedding's transform() must return numbers, one row for each of the {documents} "
            f"documents, and it returned shape {matrix.shape} of {matrix.dtype}."
        )
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(np.float64)
    if sparse.issparse(matrix):
        matrix.sum_duplicates()
    if matrix.size and not np.isfinite(matrix.sum(dtype=np.float64)):
        raise InputError("An embedding's transform() returned NaN or infinite values.")
    return matrix


def checked_choice(answer: Any, notes: int) -> np.ndarray:
    """An aggregation's answer as True or False for each note."""
    keep = np.asarray(answer)
    if keep.shape != (notes,) or keep.dtype != bool:
        raise InputError("An aggregation's keep() must return one True or False for each note.")
    return keep
