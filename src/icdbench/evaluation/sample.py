"""One model's output on one set of documents, with the work that every draw shares."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Confusion(NamedTuple):
    """Each document's confusion counts, across its labels."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray
    columns: int


class Ranking(NamedTuple):
    """Labels × documents, each label's documents from the highest score to the lowest."""

    group: np.ndarray
    positive: np.ndarray
    ends_tie: np.ndarray


@dataclass(frozen=True, eq=False)
class Sample:
    """Documents × labels of truth, scores and predictions.

    `group` numbers each document's patient from 0. `empty_column` adds a label that is never true
    and never predicted to each document's confusion counts.
    """

    truth: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray
    group: np.ndarray
    empty_column: bool = False

    @classmethod
    def of(
        cls,
        truth: np.ndarray,
        scores: np.ndarray,
        predictions: np.ndarray,
        groups: np.ndarray | None = None,
        empty_column: bool = False,
    ) -> "Sample":
        """A sample from arrays of any type; with no `groups`, all documents share one weight."""
        group = np.zeros(len(truth)) if groups is None else np.unique_inverse(groups)[1]
        return cls(
            np.asarray(truth, dtype=bool),
            np.asarray(scores, dtype=float),
            np.asarray(predictions, dtype=bool),
            group.astype(np.int32),
            empty_column,
        )

    @cached_property
    def n_groups(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    @cached_property
    def ranking(self) -> Ranking:
        negated = np.negative(self.scores.T, order="C")
        order = np.argsort(negated, axis=1)
        ranked = np.take_along_axis(negated, order, axis=1)
        ends_tie = np.ones(ranked.shape, dtype=bool)
        ends_tie[:, :-1] = ranked[:, :-1] != ranked[:, 1:]
        positive = np.ascontiguousarray(np.take_along_axis(self.truth.T, order, axis=1))
        return Ranking(self.group[order], positive, ends_tie)

    @cached_property
    def confusion(self) -> Confusion:
        columns = self.truth.shape[1] + self.empty_column
        tp = (self.truth & self.predictions).sum(axis=1, dtype=float)
        positives = self.truth.sum(axis=1, dtype=float)
        negatives = columns - positives
        fp = self.predictions.sum(axis=1) - tp
        return Confusion(tp, fp, positives - tp, negatives - fp, positives, negatives, columns)

    @cached_property
    def pooled(self) -> "Sample":
        """Every document-label pair as a document with a single label."""
        return Sample(
            self.truth.reshape(-1, 1),
            self.scores.reshape(-1, 1),
            self.predictions.reshape(-1, 1),
            np.repeat(self.group, self.truth.shape[1]),
        )
