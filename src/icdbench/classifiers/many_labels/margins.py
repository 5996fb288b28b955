"""Applies pruned weights to rows."""

from typing import Any

import numpy as np

from icdbench.classifiers.products import Csr, SparseRows, read_only, row_entries
from icdbench.compiling import kernel


def find_margins(X: SparseRows, coefficients: Any, intercepts: np.ndarray) -> np.ndarray:
    """``X @ coefficients.T + intercepts`` as a dense array, for a CSC matrix of coefficients.

    SciPy's product would first build a sparse result, which here has no zeros.
    """
    by_feature = (
        read_only(coefficients.indptr, np.int64),
        read_only(coefficients.indices, np.int32),
        read_only(coefficients.data),
    )
    margins = np.tile(intercepts, (len(X.rows), 1))
    _add_products(X.csr, X.rows, by_feature, margins)
    return margins


@kernel(nogil=True)
def _add_products(csr: Csr, rows: np.ndarray, by_feature: Csr, out: np.ndarray) -> None:
    for i in range(len(rows)):
        columns, values = row_entries(csr, rows[i])
        margins = out[i]
        for j in range(len(columns)):
            labels, weights = row_entries(by_feature, columns[j])
            value = np.float32(values[j])
            for k in range(len(labels)):
                margins[np.uint32(labels[k])] += value * weights[k]  # unsigned: no wrap to check
