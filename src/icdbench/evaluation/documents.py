"""What each document's own labels show: its confusion counts, and the ranks of its gold labels."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from icdbench.compiling import kernel
from icdbench.evaluation.block import Block


class Confusion(NamedTuple):
    """Each document's confusion counts, across its labels."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray
    columns: int

    @classmethod
    def of(cls, blocks: Iterable[Block], columns: int) -> "Confusion":
        """Count in `blocks` of whole documents, each of which has `columns` labels."""
        counts = []
        for block in blocks:
            flags = block.truth & block.predictions, block.truth, block.predictions
            counts.append([flagged.sum(axis=1, dtype=np.int32) for flagged in flags])
        tp, positives, predicted = np.hstack(counts).astype(float)
        negatives, fp = columns - positives, predicted - tp
        return cls(tp, fp, positives - tp, negatives - fp, positives, negatives, columns)


class GoldRanks(NamedTuple):
    """Where each gold label that is ranked stands among its document's labels.

    Attributes
    ----------
    gold : ndarray of shape (documents,)
        The number of gold labels, ranked or not.
    document : ndarray
        The document of each ranked gold label.
    above, tied : ndarray
        The labels with a higher score; and with the same score, itself included.
    gold_above, gold_tied : ndarray
        The gold ones among those.
    """

    gold: np.ndarray
    document: np.ndarray
    above: np.ndarray
    tied: np.ndarray
    gold_above: np.ndarray
    gold_tied: np.ndarray

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "GoldRanks":
        """Rank within `blocks` of whole documents."""
        gold, documents, ranks = [], [], []
        done = 0
        for block in blocks:
            count = len(block.truth)
            document, column = np.divmod(np.flatnonzero(block.truth), block.truth.shape[1])
            gold.append(np.bincount(document, minlength=count))
            gold_scores = block.scores[document, column]
            is_ranked = gold_scores > -np.inf
            document, gold_scores = document[is_ranked], gold_scores[is_ranked]
            starts = np.searchsorted(document, np.arange(count + 1))
            ranks.append(_count_rivals(np.ascontiguousarray(block.scores), gold_scores, starts))
            documents.append(document + done)
            done += count
        return cls(np.concatenate(gold), np.concatenate(documents), *np.hstack(ranks))

    def total(self, values: np.ndarray) -> np.ndarray:
        """From `values`, one for each ranked gold label, to their sum in each document."""
        return np.bincount(self.document, values, minlength=len(self.gold))


@kernel()
def _count_rivals(scores: np.ndarray, gold_scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The last four fields of `GoldRanks`. A document's gold scores begin at its entry of `starts`.

    With a few gold labels among thousands, counting is faster than sorting.
    """
    counts = np.zeros((4, len(gold_scores)), np.int64)
    for document in range(len(scores)):
        for gold in range(starts[document], starts[document + 1]):
            score, above, tied = gold_scores[gold], 0, 0
            for label in range(scores.shape[1]):
                above += scores[document, label] > score
                tied += scores[document, label] == score
            counts[0, gold], counts[1, gold] = above, tied
            for other in range(starts[document], starts[document + 1]):
                counts[2, gold] += gold_scores[other] > score
                counts[3, gold] += gold_scores[other] == score
    return counts
