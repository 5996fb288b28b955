"""A piece of a sample that is small enough to hold densely, with the work that draws share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Ranking(NamedTuple):
    """One label's documents, from the highest score down to the last positive.

    Negatives below that, or tied at the very lowest score, are only counted. `reaches_bottom`
    says whether they tie with the last positive.
    """

    group: np.ndarray
    positive: np.ndarray
    ends_tie: np.ndarray
    reaches_bottom: bool

    @classmethod
    def of(cls, truth: np.ndarray, scores: np.ndarray, group: np.ndarray) -> "Ranking":
        """Rank documents, given the `truth`, the `scores` and the `group` of each."""
        lowest = scores[truth].min(initial=np.inf)
        reaches_bottom = bool(lowest == scores.min(initial=np.inf))
        listed = np.flatnonzero((scores > lowest) | truth if reaches_bottom else scores >= lowest)
        order = listed[np.argsort(-scores[listed])]
        ranked = scores[order]
        ends_tie = np.ones(len(order), dtype=bool)
        ends_tie[:-1] = ranked[:-1] != ranked[1:]
        return cls(group[order], truth[order], ends_tie, reaches_bottom)


class Cases(NamedTuple):
    """The group and the column of each flagged pair of a document and a label."""

    group: np.ndarray
    column: np.ndarray


@dataclass(frozen=True, eq=False)
class Block:
    """Documents × labels of truth, scores and predictions, and each document's group.

    A score of minus infinity marks a label that is not ranked. Where folds are pooled,
    `fold_starts` has the first row of each.
    """

    truth: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray
    group: np.ndarray
    fold_starts: tuple[int, ...] = (0,)

    @cached_property
    def folds(self) -> list["Block"]:
        """The rows of each fold."""
        arrays = self.truth, self.scores, self.predictions, self.group
        parts = [np.split(array, self.fold_starts[1:]) for array in arrays]
        return [Block(*fold) for fold in zip(*parts, strict=True)]

    @cached_property
    def rankings(self) -> list[Ranking]:
        truth, scores = np.ascontiguousarray(self.truth.T), np.ascontiguousarray(self.scores.T)
        return [Ranking.of(*label, self.group) for label in zip(truth, scores, strict=True)]

    @cached_property
    def positives(self) -> Cases:
        return self._cases(self.truth)

    @cached_property
    def predicted(self) -> Cases:
        return self._cases(self.predictions)

    @cached_property
    def hits(self) -> Cases:
        return self._cases(self.truth & self.predictions)

    def _cases(self, flags: np.ndarray) -> Cases:
        document, column = np.divmod(np.flatnonzero(flags), flags.shape[1])
        return Cases(self.group[document], column.astype(np.int32))
