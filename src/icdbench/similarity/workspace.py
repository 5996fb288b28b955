"""The kernels' working memory."""

from typing import NamedTuple

import numpy as np

from icdbench.similarity.lexicon import Lexicon


class Workspace(NamedTuple):
    """Allocated once per kernel call, so that the inner loops allocate nothing."""

    # By symbol: a bit for each of its places in the word being matched.
    places: np.ndarray
    # By place in two long words: whether it has a match.
    matched: np.ndarray
    # By word: its best Jaro in a note, and which note that was.
    best: np.ndarray
    best_in: np.ndarray
    # By word of the note being searched, laid out for vector instructions.
    signature: np.ndarray
    unlisted: np.ndarray
    weight: np.ndarray
    reach: np.ndarray


def make_workspace(lexicon: Lexicon) -> Workspace:
    """Room for any notes spelt in `lexicon`."""
    n_words = len(lexicon.signature)
    return Workspace(
        places=np.zeros(lexicon.n_symbols, np.uint64),
        matched=np.empty(2 * np.diff(lexicon.offsets).max(initial=0), np.bool_),
        best=np.zeros(n_words),
        best_in=np.full(n_words, -1, np.int32),
        signature=np.empty(n_words, np.uint64),
        unlisted=np.empty(n_words, np.int64),
        weight=np.empty(n_words, np.int64),
        reach=np.empty(n_words, np.int64),
    )
