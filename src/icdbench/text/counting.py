"""The compiled loops behind `Corpus.counts`."""

import numpy as np
from scipy.sparse import csr_matrix

from icdbench.compiling import kernel
from icdbench.text.bits import trailing_zeros

_ONE = np.uint64(1)


def count_matrix(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, term_of: np.ndarray, n_terms: int
) -> csr_matrix:
    """Count each term in each document.

    Parameters
    ----------
    ids, starts, ends, term_of
        As in `Corpus`.
    n_terms
        The number of columns.

    Returns
    -------
    scipy.sparse.csr_matrix
        Documents × terms, as float32 with sorted indices.
    """
    # A first pass sizes the arrays, so nothing is allocated to spare.
    indptr = _row_pointers(ids, starts, ends, term_of, n_terms)
    indices = np.empty(indptr[-1], np.int32)
    data = np.empty(indptr[-1], np.float32)
    _fill(ids, starts, ends, term_of, n_terms, indices, data)
    return csr_matrix((data, indices, indptr), shape=(len(starts), n_terms))


@kernel()
def _row_pointers(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, term_of: np.ndarray, n_terms: int
) -> np.ndarray:
    indptr = np.zeros(len(starts) + 1, np.int64)
    last_row = np.full(n_terms, -1, np.int32)
    total = 0
    for row in range(len(starts)):
        for word in ids[starts[row] : ends[row]]:
            term = term_of[word]
            total += last_row[term] != row
            last_row[term] = row
        indptr[row + 1] = total
    return indptr


@kernel()
def _fill(
    ids: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    term_of: np.ndarray,
    n_terms: int,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    # Reading a two-level bit set gives a row's terms in order, with no sort.
    tally = np.zeros(n_terms, np.int32)
    terms_seen = np.zeros(n_terms // 64 + 1, np.uint64)
    blocks_seen = np.zeros(n_terms // 4096 + 1, np.uint64)
    position = 0
    for row in range(len(starts)):
        for word in ids[starts[row] : ends[row]]:
            term = term_of[word]
            tally[term] += 1
            terms_seen[term >> 6] |= _ONE << np.uint64(term & 63)
            blocks_seen[term >> 12] |= _ONE << np.uint64(term >> 6 & 63)
        for group in range(len(blocks_seen)):
            while blocks_seen[group]:
                block = 64 * group + np.int64(trailing_zeros(blocks_seen[group]))
                blocks_seen[group] &= blocks_seen[group] - _ONE
                while terms_seen[block]:
                    term = 64 * block + np.int64(trailing_zeros(terms_seen[block]))
                    terms_seen[block] &= terms_seen[block] - _ONE
                    indices[position], data[position] = term, tally[term]
                    tally[term] = 0
                    position += 1
