"""The training rows as the descent reads them, and what is known of each column."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from icdbench.classifiers.products import Csr, SparseRows, row_entries
from icdbench.compiling import kernel


@dataclass(frozen=True)
class Features:
    """Some rows of a CSR matrix.

    Attributes
    ----------
    matrix : sparse matrix
    rows : ndarray of int
    centre : ndarray or None
        What was taken from each row of a filled matrix: one with more numbers than zeros.
        None for a matrix of terms, which is read as it is.
    frequency, mean, mean_square : ndarray
        For each column, the rows in which it is not zero, and its moments.
    """

    matrix: Any
    rows: np.ndarray
    centre: np.ndarray | None
    frequency: np.ndarray
    mean: np.ndarray
    mean_square: np.ndarray

    @classmethod
    def of(cls, X: Any, rows: np.ndarray) -> Self:
        """From ``X[rows]``. A sparse matrix of terms is not copied."""
        matrix, rows = as_sparse(X, rows)
        features = cls._measured(matrix, rows, None)
        if features.frequency.mean() <= len(rows) / 2:
            return features
        centred = matrix[rows].toarray() if sparse.issparse(X) else matrix.toarray()
        centre = features.mean.astype(centred.dtype)
        del matrix, features
        centred -= centre
        return cls._measured(*as_sparse(centred, np.arange(len(rows))), centre)

    @classmethod
    def of_terms(cls, matrix: Any, rows: np.ndarray) -> Self:
        """From ``matrix[rows]``, which is read as terms however full it is."""
        return cls._measured(matrix, rows, None)

    @classmethod
    def _measured(cls, matrix: Any, rows: np.ndarray, centre: np.ndarray | None) -> Self:
        view = SparseRows(matrix, rows)
        frequency, total, squares = _column_sums(view.csr, view.rows, matrix.shape[1]).T.copy()
        return cls(matrix, rows, centre, frequency, total / len(rows), squares / len(rows))

    def part(self, which: np.ndarray) -> Self:
        """Some of the rows, by their position in `rows`."""
        return self._measured(self.matrix, self.rows[which], self.centre)

    @property
    def view(self) -> SparseRows:
        """The rows, ready to be multiplied."""
        return SparseRows(self.matrix, self.rows)


def as_sparse(X: Any, rows: np.ndarray) -> tuple[Any, np.ndarray]:
    """A CSR matrix of floats, and those of its rows that are ``X[rows]``."""
    if sparse.issparse(X):
        return X, rows
    step = max(1, 2**22 // X.shape[1])  # the conversion takes 20 bytes for each value
    parts = [sparse.csr_array(X[rows[at : at + step]]) for at in range(0, len(rows), step)]
    return sparse.vstack(parts, format="csr"), np.arange(len(rows))


@kernel(nogil=True)
def _column_sums(csr: Csr, rows: np.ndarray, width: int) -> np.ndarray:
    sums = np.zeros((width, 3))
    for row in rows:
        columns, values = row_entries(csr, row)
        for j in range(len(columns)):
            value = np.float64(values[j])
            sums[columns[j], 0] += value != 0
            sums[columns[j], 1] += value
            sums[columns[j], 2] += value * value
    return sums
