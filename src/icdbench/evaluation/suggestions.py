"""From scores to each document's ranked codes, with no two that do not go together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from icdbench.compiling import kernel

MOST_SUGGESTIONS = 100  # for one document, unless more are asked for

_SCORES_AT_ONCE = 2**23
_ROWS_AT_ONCE = 4096


class Pairs(NamedTuple):
    """Cells of a documents × labels matrix, by row and then by falling score."""

    rows: np.ndarray
    labels: np.ndarray
    scores: np.ndarray


def row_blocks(documents: int, labels: int) -> Iterator[slice]:
    """Runs of so many `documents`, whose scores for so many `labels` fit into memory."""
    size = max(1, min(_ROWS_AT_ONCE, _SCORES_AT_ONCE // labels))
    for start in range(0, documents, size):
        yield slice(start, min(start + size, documents))


def relation(pairs: np.ndarray, size: int) -> sparse.csr_array:
    """A square matrix of this `size`, which is True at the (row, column) `pairs`."""
    return sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(size, size))


def ranked_pairs(
    scores: np.ndarray,
    conflicting: sparse.csr_array,
    threshold: float = 0.0,
    top: int = MOST_SUGGESTIONS,
) -> Pairs:
    """Each document's best labels. One that conflicts with a better one is passed over.

    Parameters
    ----------
    scores : ndarray of shape (documents, labels)
        Probabilities. A label that scores 0 is never taken.
    conflicting : CSR array of bool, shape (labels, labels)
        Which do not go together. It is symmetric.
    threshold : float
        The lowest score to take.
    top : int
        The most labels for a document.
    """
    scores = np.ascontiguousarray(scores, np.float64)
    starts, others = (part.astype(np.int64) for part in (conflicting.indptr, conflicting.indices))
    chosen = _choose(scores, float(threshold), min(int(top), scores.shape[1]), starts, others)
    rows, places = np.nonzero(chosen >= 0)
    labels = chosen[rows, places]
    return Pairs(rows, labels, scores[rows, labels])


@kernel()
def _choose(
    scores: np.ndarray, threshold: float, top: int, starts: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Documents × `top` labels, filled up with -1."""
    chosen = np.full((len(scores), top), -1, np.int64)
    candidates = np.empty(scores.shape[1], np.int64)
    closed_in = np.full(scores.shape[1], -1, np.int64)  # the last row that took or barred a label
    for row in range(len(scores)):
        count = 0
        for label in range(scores.shape[1]):
            if scores[row, label] >= threshold and scores[row, label] > 0:
                candidates[count] = label
                count += 1
        for place in range(top):
            best, highest = -1, 0.0
            for label in candidates[:count]:
                if scores[row, label] > highest and closed_in[label] != row:
                    best, highest = label, scores[row, label]
            if best < 0:
                break
            chosen[row, place] = best
            closed_in[best] = row
            for other in others[starts[best] : starts[best + 1]]:
                closed_in[other] = row
    return chosen
