"""Near spellings, by the runs of three letters that two roots share."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from icdbench.compiling import kernel

_SHORTEST = 5
_LEAST_LIKENESS = 0.6
_MOST_NEAR = 3
_MOST_CREDIT = 0.95  # a near spelling never counts as the root itself
_SYMBOLS = 27  # the letters, and the edge of a word


class Spellings:
    """An index of some `roots`."""

    def __init__(self, roots: Sequence[str]) -> None:
        grams = _grams(roots)
        self._sizes = np.diff(grams.indptr)
        self._by_gram = grams.T.tocsr()

    def nearest(self, roots: Sequence[str]) -> sparse.csr_array:
        """These `roots` × the index's: Dice's coefficient, for the few that are most alike."""
        grams, index = _grams(roots), self._by_gram
        near = np.zeros((len(roots), _MOST_NEAR), np.int32)
        likeness = np.zeros(near.shape, np.float32)
        _search(
            grams.indptr, grams.indices, index.indptr, index.indices, self._sizes, near, likeness
        )
        row, place = np.nonzero(likeness)
        entries = (likeness[row, place] * _MOST_CREDIT, (row.astype(np.int32), near[row, place]))
        return sparse.csr_array(entries, (len(roots), len(self._sizes)))


def _grams(roots: Sequence[str]) -> sparse.csr_array:
    """Roots × trigrams. Short roots, and those with digits, have none."""
    kept = [root if len(root) >= _SHORTEST and root.isalpha() else "" for root in roots]
    joined = "`" + "`".join(kept) + "`"  # the character before "a" marks an edge
    symbol = np.frombuffer(joined.encode("ascii"), np.uint8).astype(np.int32) - ord("`")
    gram = (symbol[:-2] * _SYMBOLS + symbol[1:-1]) * _SYMBOLS + symbol[2:]
    row = np.cumsum(symbol[:-2] == 0, dtype=np.int32) - 1
    inside = symbol[1:-1] > 0
    entries = (np.ones(inside.sum(), bool), (row[inside], gram[inside]))
    return sparse.csr_array(entries, (len(roots), _SYMBOLS**3))


@kernel(nogil=True)
def _search(
    starts: np.ndarray,
    grams: np.ndarray,
    index_starts: np.ndarray,
    indexed: np.ndarray,
    sizes: np.ndarray,
    near: np.ndarray,
    likeness: np.ndarray,
) -> None:
    shared = np.zeros(len(sizes), np.int32)
    for row in range(len(near)):
        own = grams[starts[row] : starts[row + 1]]
        for gram in own:
            for other in indexed[index_starts[gram] : index_starts[gram + 1]]:
                shared[other] += 1
        for gram in own:
            for other in indexed[index_starts[gram] : index_starts[gram + 1]]:
                twice, both = 2 * shared[other], len(own) + sizes[other]
                shared[other] = 0
                if twice >= _LEAST_LIKENESS * both:
                    weakest = likeness[row].argmin()
                    if twice / both > likeness[row, weakest]:
                        near[row, weakest], likeness[row, weakest] = other, twice / both
