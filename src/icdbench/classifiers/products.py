"""Products of chosen rows of a feature matrix with a narrow dense matrix.

One pass over the features serves every column of the narrow matrix: all labels, or all hidden
units. Its width must be a multiple of `simd.BLOCK`.
"""

import math
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.classifiers.simd import add_scaled, blocks_of, load, multiply, padded, store, zeros
from icdbench.compiling import kernel

_DENSE_CHUNK = 4096

Csr = tuple[np.ndarray, np.ndarray, np.ndarray]
Blocks = tuple[int, ...]


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def widen(array: np.ndarray) -> np.ndarray:
    """A C-ordered copy, with zero columns up to a width that the kernels take."""
    wide = aligned_zeros((*array.shape[:-1], padded(array.shape[-1])), array.dtype)
    wide[..., : array.shape[-1]] = array
    return wide


class DenseRows:
    """An array, multiplied by BLAS."""

    def __init__(self, X: np.ndarray) -> None:
        self.X, self.dtype = X, X.dtype

    def times(self, V: np.ndarray) -> np.ndarray:
        """X V."""
        return self.X @ V

    def transposed_times(self, R: np.ndarray, out: np.ndarray) -> None:
        """Write Xᵀ R over the zeros in ``out``."""
        np.matmul(self.X.T, R, out=out)

    def squares_transposed_times(self, R: np.ndarray, out: np.ndarray) -> None:
        """Write (X ∘ X)ᵀ R over the zeros in ``out``."""
        for start in range(0, len(R), _DENSE_CHUNK):
            chunk = slice(start, start + _DENSE_CHUNK)
            out += np.square(self.X[chunk]).T @ R[chunk]

    def sandwich(self, V: np.ndarray, offset: np.ndarray, D: np.ndarray, out: np.ndarray) -> None:
        """Write Xᵀ (D ∘ (X V + offset)) over the zeros in ``out``."""
        inner = self.X @ V
        inner += offset
        inner *= D
        np.matmul(self.X.T, inner, out=out)


class SparseRows:
    """``X[rows]`` of a CSR matrix, never copied. The methods are those of `DenseRows`."""

    def __init__(self, X: Any, rows: np.ndarray) -> None:
        self.csr = (read_only(X.indptr, np.int64), read_only(X.indices), read_only(X.data))
        self.rows = read_only(rows, np.int64)
        self.dtype = X.dtype

    def times(self, V: np.ndarray) -> np.ndarray:
        out = aligned_zeros((len(self.rows), V.shape[1]), V.dtype)
        _gather(self.csr, self.rows, V, out, blocks_of(V.shape[1]))
        return out

    def transposed_times(self, R: np.ndarray, out: np.ndarray) -> None:
        _scatter(self.csr, self.rows, R, False, out, blocks_of(R.shape[1]))

    def squares_transposed_times(self, R: np.ndarray, out: np.ndarray) -> None:
        _scatter(self.csr, self.rows, R, True, out, blocks_of(R.shape[1]))

    def sandwich(self, V: np.ndarray, offset: np.ndarray, D: np.ndarray, out: np.ndarray) -> None:
        _sandwich(self.csr, self.rows, V, offset, D, out, blocks_of(V.shape[1]))


Rows = DenseRows | SparseRows


def select_rows(X: Any, rows: np.ndarray) -> Rows:
    """``X[rows]``, ready to be multiplied."""
    return SparseRows(X, rows) if sparse.issparse(X) else DenseRows(X[rows])


def read_only(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A read-only view, so that numba compiles one kernel for mapped and ordinary arrays."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@kernel(nogil=True)
def row_entries(csr: Csr, row: int) -> tuple[np.ndarray, np.ndarray]:
    starts, columns, values = csr
    return columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]


@kernel(nogil=True)
def _gather(csr: Csr, rows: np.ndarray, V: np.ndarray, out: np.ndarray, blocks: Blocks) -> None:
    for i in range(len(rows)):
        columns, values = row_entries(csr, rows[i])
        total = zeros(V, blocks)
        for j in range(len(columns)):
            total = add_scaled(total, values[j], load(V, columns[j], blocks))
        store(out, i, total)


@kernel(nogil=True)
def _scatter(
    csr: Csr, rows: np.ndarray, R: np.ndarray, square: bool, out: np.ndarray, blocks: Blocks
) -> None:
    for i in range(len(rows)):
        columns, values = row_entries(csr, rows[i])
        row = load(R, i, blocks)
        for j in range(len(columns)):
            value = values[j] * values[j] if square else values[j]
            store(out, columns[j], add_scaled(load(out, columns[j], blocks), value, row))


@kernel(nogil=True)
def _sandwich(
    csr: Csr,
    rows: np.ndarray,
    V: np.ndarray,
    offset: np.ndarray,
    D: np.ndarray,
    out: np.ndarray,
    blocks: Blocks,
) -> None:
    for i in range(len(rows)):
        columns, values = row_entries(csr, rows[i])
        total = load(offset, 0, blocks)
        for j in range(len(columns)):
            total = add_scaled(total, values[j], load(V, columns[j], blocks))
        row = multiply(total, load(D, i, blocks))
        for j in range(len(columns)):
            store(out, columns[j], add_scaled(load(out, columns[j], blocks), values[j], row))
