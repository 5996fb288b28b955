"""Euclidean distances and nearest neighbours: the work that the SVM and the KNNs share.

The distance between two rows comes from those rows alone, summed in a fixed order. It is the same
to the last bit whether read from the shared matrix or computed on demand, whatever else is in X.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from icdbench.classifiers.base import as_matrix
from icdbench.classifiers.products import SparseRows, aligned_zeros, read_only
from icdbench.classifiers.records import Fold, Neighbours

MATRIX_BYTES = 2 * 2**30  # 16,384 rows
_QUERIES_AT_ONCE = 32
_ROUNDING = 1e-13  # a smaller share of two rows' squared norms is no distance at all


def squared_distances(X: Any) -> np.ndarray | None:
    """Squared distances between all rows of X, in float64, or None if over `MATRIX_BYTES`."""
    n = np.shape(X)[0]
    if n * n * 8 > MATRIX_BYTES:
        return None
    X = as_matrix(X)
    distances = np.empty((n, n))
    for part, block in distance_blocks(X, X, lower_triangle=True):
        distances[part, : part.stop] = block
        distances[: part.stop, part] = block.T
    return distances


def distance_blocks(
    queries: Any, references: Any, lower_triangle: bool = False
) -> Iterator[tuple[slice, np.ndarray]]:
    """A few queries at a time, with their squared distances to the references.

    With ``lower_triangle``, a block stops at the reference numbered as its last query.
    """
    queries, references = sparse.csr_array(queries), sparse.csr_array(references)
    query_norms, reference_norms = _squared_norms(queries), _squared_norms(references)
    panel = aligned_zeros((queries.shape[1], _QUERIES_AT_ONCE), np.float64)
    for start in range(0, queries.shape[0], _QUERIES_AT_ONCE):
        part = slice(start, min(start + _QUERIES_AT_ONCE, queries.shape[0]))
        starts = queries.indptr[start : part.stop + 1]
        entries = slice(starts[0], starts[-1])
        cells = queries.indices[entries], np.arange(len(starts) - 1).repeat(np.diff(starts))
        panel[cells] = queries.data[entries]
        rows = np.arange(part.stop if lower_triangle else references.shape[0])
        products = SparseRows(references, rows).times(panel)
        panel[cells] = 0
        yield part, _from_products(products, query_norms[part], reference_norms)


def find_neighbours(fold: Fold, k: int) -> Neighbours:
    """The k nearest training rows of each test row. The result serves any smaller k too."""
    return nearest_in_fold(fold, fold.test, k)


def nearest_in_fold(fold: Fold, rows: np.ndarray, k: int) -> Neighbours:
    """The k nearest training rows of the given rows, from the shared matrix if there is one."""
    if fold.distances is None:
        X = as_matrix(fold.X)
        return nearest(X[rows], X[fold.train], k)
    return Neighbours(*_select(fold.distances, rows, fold.train, k))


def nearest(queries: Any, references: Any, k: int) -> Neighbours:
    """Each query's k nearest references, or all if there are fewer. Ties go to the earlier."""
    columns = np.arange(references.shape[0])
    lists = [
        _select(block, np.arange(len(block)), columns, k)
        for _, block in distance_blocks(queries, references)
    ]
    return Neighbours(*map(np.vstack, zip(*lists, strict=True)))


def _select(
    squared: np.ndarray, rows: np.ndarray, columns: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = read_only(rows, np.int64), read_only(columns, np.int64)
    positions, least = _smallest(read_only(squared), rows, columns, min(k, len(columns)))
    return positions, np.sqrt(least)


def _squared_norms(X: Any) -> np.ndarray:
    return _row_sums_of_squares(read_only(X.indptr, np.int64), read_only(X.data))


@njit(cache=True)
def _row_sums_of_squares(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        for value in values[starts[row] : starts[row + 1]]:
            sums[row] += np.float64(value) ** 2
    return sums


@njit(cache=True)
def _from_products(
    products: np.ndarray, query_norms: np.ndarray, reference_norms: np.ndarray
) -> np.ndarray:
    squared = np.empty((len(query_norms), len(products)))
    for reference in range(len(products)):
        for query in range(len(query_norms)):
            norms = query_norms[query] + reference_norms[reference]
            distance = norms - 2 * products[reference, query]
            squared[query, reference] = distance if distance > _ROUNDING * norms else 0.0
    return squared


@njit(cache=True)
def _smallest(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    positions = np.zeros((len(rows), k), np.int64)
    least = np.full((len(rows), k), np.inf)
    for i in range(len(rows)):
        row, worst_kept = values[rows[i]], np.inf
        for position in range(len(columns)):
            value = row[columns[position]]
            if value < worst_kept:
                at = k - 1
                while at > 0 and least[i, at - 1] > value:
                    least[i, at], positions[i, at] = least[i, at - 1], positions[i, at - 1]
                    at -= 1
                least[i, at], positions[i, at] = value, position
                worst_kept = least[i, k - 1]
    return positions, least
