"""The terms that an embedding keeps, and counts over exactly those terms."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from icdbench.errors import InputError
from icdbench.text.corpus import Corpus

SLICE = 1 << 20


def slices(length: int) -> Iterator[slice]:
    """Cover an array piecewise. NumPy widens indices to 64 bits, so a whole pass costs 3× RAM."""
    return (slice(start, start + SLICE) for start in range(0, length, SLICE))


def occurrences(ids: np.ndarray, size: int) -> np.ndarray:
    """`np.bincount` in constant extra memory."""
    totals = np.zeros(size, np.int64)
    for part in slices(len(ids)):
        totals += np.bincount(ids[part], minlength=size)
    return totals


def positions(names: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Where each name stands in `known`, or -1."""
    position = {name: index for index, name in enumerate(known)}
    return np.fromiter((position.get(name, -1) for name in names), np.int32, len(names))


def learn_terms(corpus: Corpus, min_df: int) -> tuple[list[str], np.ndarray, csr_matrix]:
    """The terms in at least `min_df` documents, their document frequencies, and their counts."""
    counts = corpus.counts()
    frequency = occurrences(counts.indices, counts.shape[1])
    kept = np.flatnonzero(frequency >= min_df)
    if not frequency.any():
        raise InputError(
            f"The vocabulary is empty: the {len(corpus)} training documents hold no words "
            "besides stop words. Check that the right column is read as the text."
        )
    if not len(kept):
        raise InputError(
            f"The vocabulary is empty: no term occurs in min_df = {min_df} of the {len(corpus)} "
            f"training documents. Use more documents, or lower min_df to {frequency.max()} or less."
        )
    column_of = np.full(len(frequency), -1, np.int32)
    column_of[kept] = np.arange(len(kept))
    terms = [corpus.terms[term] for term in kept]
    return terms, frequency[kept], _renumber(counts, column_of, len(terms))


def count_terms(corpus: Corpus, terms: Sequence[str]) -> csr_matrix:
    """Counts of the given sorted terms, whatever the corpus's own vocabulary is."""
    return _renumber(corpus.counts(), positions(corpus.terms, terms), len(terms))


def _renumber(counts: csr_matrix, column_of: np.ndarray, width: int) -> csr_matrix:
    """Move columns in place, dropping those sent to -1. The order of columns must not change."""
    for part in slices(counts.nnz):
        columns = column_of[counts.indices[part]]
        counts.data[part] *= columns >= 0
        counts.indices[part] = np.maximum(columns, 0)
    counts.eliminate_zeros()
    return csr_matrix((counts.data, counts.indices, counts.indptr), (counts.shape[0], width))
