"""Euclidean distances and nearest neighbours: the work that the SVM and the KNNs share.

The distance between two rows comes from those rows alone, summed in a fixed order. It is the same
to the last bit whether read from the shared matrix or computed on demand, whatever else is in X.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.classifiers.products import SparseRows, aligned_zeros, read_only
from icdbench.compiling import kernel

MATRIX_BYTES = 2 * 2**30  # 16,384 rows
_QUERIES_AT_ONCE = 32
_ROUNDING = 1e-13  # a smaller share of two rows' squared norms is no distance at all


class Neighbours(NamedTuple):
    """Each query's nearest training rows, nearest first: two arrays of queries × k."""

    positions: np.ndarray  # among the training rows
    distances: np.ndarray


@dataclass(frozen=True)
class SharedDistances:
    """What has been worked out already about the rows of one matrix.

    Attributes
    ----------
    squared : ndarray, optional
        From `squared_distances`.
    neighbours : Neighbours, optional
        The nearest training rows of each of the rows `listed`.
    listed : ndarray, optional
    """

    squared: np.ndarray | None = None
    neighbours: Neighbours | None = None
    listed: np.ndarray | None = None

    def between(self, X: Any, rows: np.ndarray, train: np.ndarray) -> "Distances":
        """The distances from ``X[rows]`` to ``X[train]``."""
        return Distances(X, rows, X, train, self)

    def neighbours_of(self, rows: np.ndarray, k: int) -> Neighbours | None:
        """The first k of these rows' lists, if all are listed that far."""
        if self.neighbours is None or self.neighbours.positions.shape[1] < k:
            return None
        at = pd.Index(self.listed).get_indexer(rows)
        if (at < 0).any():
            return None
        return Neighbours(self.neighbours.positions[at, :k], self.neighbours.distances[at, :k])


@dataclass(frozen=True)
class Distances:
    """The Euclidean distances from some documents to the training documents, on demand."""

    _queries: Any
    _query_rows: np.ndarray
    _references: Any
    _reference_rows: np.ndarray
    _shared: SharedDistances

    @classmethod
    def between(cls, queries: Any, references: Any) -> "Distances":
        """From each row of the matrix `queries` to each row of `references`."""
        query_rows, reference_rows = np.arange(queries.shape[0]), np.arange(references.shape[0])
        return cls(queries, query_rows, references, reference_rows, SharedDistances())

    def references(self) -> Any:
        """A copy of the training documents' features."""
        return self._references[self._reference_rows]

    def among_references(self) -> np.ndarray | None:
        """A fresh matrix of the training documents' squared distances; None if too large."""
        if self._shared.squared is None:
            return squared_distances(self.references())
        return _gather(self._shared.squared, self._reference_rows, self._reference_rows)

    def squared_blocks(self) -> Iterator[np.ndarray]:
        """Fresh arrays of squared distances, each for the next few documents."""
        if self._shared.squared is None:
            for _, block in distance_blocks(self._queries[self._query_rows], self.references()):
                yield block
        else:
            yield _gather(self._shared.squared, self._query_rows, self._reference_rows)

    def nearest(self, k: int) -> Neighbours:
        """Each document's k nearest training documents, or all if fewer. Ties go to the earlier."""
        k = min(k, len(self._reference_rows))
        listed = self._shared.neighbours_of(self._query_rows, k)
        if listed is not None:
            return listed
        if self._shared.squared is not None:
            return _select(self._shared.squared, self._query_rows, self._reference_rows, k)
        columns = np.arange(len(self._reference_rows))
        parts = [_select(b, np.arange(len(b)), columns, k) for b in self.squared_blocks()]
        positions, distances = zip(*parts, strict=True)
        return Neighbours(np.vstack(positions), np.vstack(distances))


def squared_distances(X: Any) -> np.ndarray | None:
    """Squared distances between all rows of X, in float64, or None if over `MATRIX_BYTES`."""
    n = np.shape(X)[0]
    if n * n * 8 > MATRIX_BYTES:
        return None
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


def _gather(squared: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """``squared[np.ix_(rows, columns)]``, several times as fast."""
    block = np.empty((len(rows), len(columns)))
    for row, out in zip(rows.tolist(), block, strict=True):
        squared[row].take(columns, out=out, mode="clip")
    return block


def _select(squared: np.ndarray, rows: np.ndarray, columns: np.ndarray, k: int) -> Neighbours:
    rows, columns = read_only(rows, np.int64), read_only(columns, np.int64)
    positions, least = _smallest(read_only(squared), rows, columns, k)
    return Neighbours(positions, np.sqrt(least))


def _squared_norms(X: Any) -> np.ndarray:
    return _row_sums_of_squares(read_only(X.indptr, np.int64), read_only(X.data))


@kernel()
def _row_sums_of_squares(starts: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        for value in values[starts[row] : starts[row + 1]]:
            sums[row] += np.float64(value) ** 2
    return sums


@kernel()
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


@kernel()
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
