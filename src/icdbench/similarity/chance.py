"""How similar unrelated notes are."""

import numpy as np
from numpy.typing import ArrayLike

from icdbench.similarity.scores import monge_elkan_pairs
from icdbench.text.corpus import Corpus, notes_in_documents

CHANCE_PAIRS = 5000


def chance_scores(notes: Corpus, document: ArrayLike, seed: int) -> np.ndarray:
    """Monge-Elkan of random pairs of notes from different documents.

    Parameters
    ----------
    notes
        One row per note, by document and then oldest first.
    document
        Each note's document number, ascending. A note with -1 is ignored.
    seed
        Seeds the choice of pairs.

    Returns
    -------
    numpy.ndarray
        `CHANCE_PAIRS` scores, or none if there are fewer than two documents.
    """
    rows, owner = notes_in_documents(document, len(notes))
    if len(rows) == 0 or owner[0] == owner[-1]:
        return np.empty(0)
    random = np.random.default_rng(seed)
    first = random.integers(len(rows), size=CHANCE_PAIRS)
    own_start = np.searchsorted(owner, owner[first], side="left")
    own_size = np.searchsorted(owner, owner[first], side="right") - own_start
    second = random.integers(len(rows) - own_size)
    # Step over the first note's own document.
    second = np.where(second >= own_start, second + own_size, second)
    return monge_elkan_pairs(notes, np.column_stack([rows[first], rows[second]]))
