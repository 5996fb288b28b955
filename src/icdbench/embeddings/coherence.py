"""C_v topic coherence (Röder et al., 2015), equal to gensim's but counted in one fast pass."""

import numpy as np

from icdbench.compiling import kernel
from icdbench.text.corpus import Corpus

WINDOW = 110
TOP_TERMS = 20
EPSILON = 1e-12


def coherence(corpus: Corpus, topics: np.ndarray) -> float | None:
    """The mean C_v of topics, given as rows of positions in `corpus.terms`.

    None where it is undefined, which is when a topic's term never occurs in the corpus.
    """
    terms, slots = np.unique(topics, return_inverse=True)
    slot_of = np.full(len(corpus.terms), -1, np.int32)
    slot_of[terms] = np.arange(len(terms))
    together, windows = _count_windows(
        corpus.ids, corpus.starts, corpus.ends, slot_of[corpus.term_of], len(terms)
    )
    if not together.diagonal().all():
        return None
    slots = slots.reshape(topics.shape)
    shares = together[slots[:, :, None], slots[:, None, :]] / windows
    alone = shares.diagonal(axis1=1, axis2=2)
    joint = shares + shares.transpose(0, 2, 1) * ~np.eye(topics.shape[1], dtype=bool) + EPSILON
    npmi = np.log(joint / (alone[:, :, None] * alone[:, None, :])) / -np.log(joint)
    whole = npmi.sum(axis=1, keepdims=True)
    lengths = np.linalg.norm(npmi, axis=2) * np.linalg.norm(whole, axis=2)
    return float(((npmi * whole).sum(axis=2) / lengths).mean()) if lengths.all() else None


@kernel()
def _count_windows(
    ids: np.ndarray, starts: np.ndarray, ends: np.ndarray, slot_of: np.ndarray, n_slots: int
) -> tuple[np.ndarray, int]:
    """Windows that hold each pair of terms (split between [a, b] and [b, a]), and all windows.

    A pair is credited once, when one of the two leaves, with the windows that they shared.
    As in gensim, a term leaves with its oldest occurrence, even if it has a later one.
    """
    together = np.zeros((n_slots, n_slots), np.int32)
    since = np.full(n_slots, -1, np.int64)  # the window where each term entered
    inside = np.empty(WINDOW, np.int32)
    n_inside = 0
    windows = 0
    for row in range(len(starts)):
        words = ids[starts[row] : ends[row]]
        for position in range(len(words)):
            window = max(position - WINDOW + 1, 0)
            leaving = slot_of[words[window - 1]] if window else -1
            if leaving >= 0 and since[leaving] >= 0:
                _leave(together, since, inside[:n_inside], leaving, window)
                n_inside -= 1
            entering = slot_of[words[position]]
            if entering >= 0 and since[entering] < 0:
                since[entering] = window
                inside[n_inside] = entering
                n_inside += 1
        last = max(len(words) - WINDOW + 1, 1)
        while n_inside:
            _leave(together, since, inside[:n_inside], inside[0], last)
            n_inside -= 1
        windows += last
    return together, windows


@kernel()
def _leave(
    together: np.ndarray, since: np.ndarray, inside: np.ndarray, term: int, window: int
) -> None:
    """Credit the term's pairs, and give its place in `inside` to the last term there."""
    place = 0
    for index, other in enumerate(inside):
        together[term, other] += window - max(since[term], since[other])
        if other == term:
            place = index
    inside[place] = inside[-1]
    since[term] = -1
