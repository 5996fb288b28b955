"""The words that matter most to each label, over the resamples of a training bootstrap."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def important_words(
    coefs: np.ndarray | Sequence[np.ndarray],
    terms: Sequence[str],
    labels: Sequence[str],
    candidates: int = 30,
    top: int = 10,
) -> dict[str, dict[str, Any]]:
    """Rank each label's words by their rank sum and by their coefficient sum.

    A candidate keeps its true rank and coefficient in resamples where it missed the cut. Only a
    positive coefficient makes a candidate, so a label with no positive case has no words.

    Parameters
    ----------
    coefs : array of shape (resamples, labels, terms), or one (labels, terms) array per resample
        A linear model's weights in each resample.
    terms, labels : sequence of str
        The names along the last two axes of ``coefs``.
    candidates : int
        How many words each resample nominates.
    top : int
        How many words each ranking returns.

    Returns
    -------
    dict
        For each label: ``candidates`` (the size of the union), ``by_rank``, ``by_coefficient``.
    """
    found = {}
    for column, label in enumerate(labels):
        weights = np.array([coef[column] for coef in coefs], dtype=np.float64)
        weights = weights[weights.any(axis=1)]  # a resample that drew no case ranks nothing
        ranks = np.argsort(-weights, axis=1, kind="stable").argsort(axis=1)
        pool = np.flatnonzero(((ranks < candidates) & (weights > 0)).any(axis=0))
        rank_sum, weight_sum = ranks[:, pool].sum(axis=0), weights[:, pool].sum(axis=0)
        by_rank = pool[np.lexsort((-weight_sum, rank_sum))]
        by_coefficient = pool[np.lexsort((rank_sum, -weight_sum))]
        found[label] = {
            "candidates": len(pool),
            "by_rank": [str(terms[i]) for i in by_rank[:top]],
            "by_coefficient": [str(terms[i]) for i in by_coefficient[:top]],
        }
    return found
