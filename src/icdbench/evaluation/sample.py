"""One model's output on one set of documents, read in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from icdbench.evaluation.block import Block
from icdbench.evaluation.documents import Confusion, GoldRanks

LABELS_AT_ONCE = 256
PAIRS_AT_ONCE = 1_000_000  # of a document and a label
NONE = np.zeros(0, np.intp)


class Part(NamedTuple):
    """Some rows of one fit's output, which is never copied whole.

    Attributes
    ----------
    scores, predictions : ndarray of shape (documents, labels)
    kept : ndarray
        The rows of those that count.
    missed : ndarray
        The columns that count as neither ranked nor predicted.
    """

    scores: np.ndarray
    predictions: np.ndarray
    kept: np.ndarray
    missed: np.ndarray = NONE


@dataclass(frozen=True, eq=False)
class Sample:
    """The documents and labels that a metric is computed on.

    Attributes
    ----------
    truth : ndarray or CSR array of bool
        A row for each kept row of `parts`, and a column for each of `columns`.
    parts : list of Part
        One, or the folds that are pooled.
    columns : ndarray
        The parts' columns that count, in rising order.
    group : ndarray of int32
        Each document's patient, numbered from 0.
    empty_column : bool
        Adds a label that is never true and never predicted to each document's confusion counts.
    """

    truth: Any
    parts: list[Part]
    columns: np.ndarray
    group: np.ndarray
    empty_column: bool = False

    @classmethod
    def of(
        cls,
        truth: Any,
        scores: np.ndarray,
        predictions: np.ndarray,
        groups: np.ndarray | None = None,
        empty_column: bool = False,
    ) -> "Sample":
        """A sample of every row and column of some arrays.

        Parameters
        ----------
        truth, scores, predictions : array of shape (documents, labels)
        groups : ndarray, optional
            Each document's patient. By default all documents share one.
        empty_column : bool
        """
        documents, labels = scores.shape
        group = number_groups(np.zeros(documents) if groups is None else groups)
        part = Part(scores, predictions, np.arange(documents))
        return cls(truth, [part], np.arange(labels), group, empty_column)

    @cached_property
    def n_groups(self) -> int:
        return int(self.group.max(initial=-1)) + 1

    @cached_property
    def positive_groups(self) -> np.ndarray:
        """For each of `columns`, how many patients have the label."""
        document, column = self.truth.nonzero()
        shape = len(self.columns), self.n_groups
        by_group = sparse.csr_array((np.ones(len(column)), (column, self.group[document])), shape)
        return np.diff(by_group.indptr)

    def label_blocks(self) -> Iterator[Block]:
        """All documents, a few labels at a time."""
        for start in range(0, max(len(self.columns), 1), LABELS_AT_ONCE):
            yield self.block(slice(start, start + LABELS_AT_ONCE))

    def block(self, labels: slice) -> Block:
        """All documents, with a slice of the `labels`."""
        pieces = [_read(part, part.kept, self.columns[labels]) for part in self.parts]
        scores = np.concatenate([piece[0] for piece in pieces])
        predictions = np.concatenate([piece[1] for piece in pieces])
        starts = tuple(accumulate((len(part.kept) for part in self.parts[:-1]), initial=0))
        return Block(_dense(self.truth[:, labels]), scores, predictions, self.group, starts)

    def document_blocks(self) -> Iterator[Block]:
        """All labels, a few documents at a time."""
        size = max(PAIRS_AT_ONCE // max(len(self.columns), 1), 1)
        done = 0
        for part in self.parts:
            for start in range(0, max(len(part.kept), 1), size):
                kept = part.kept[start : start + size]
                rows = slice(done, done + len(kept))
                scores, predictions = _read(part, kept, self.columns)
                yield Block(_dense(self.truth[rows]), scores, predictions, self.group[rows])
                done = rows.stop

    @cached_property
    def confusion(self) -> Confusion:
        return Confusion.of(self.document_blocks(), len(self.columns) + self.empty_column)

    @cached_property
    def gold_ranks(self) -> GoldRanks:
        return GoldRanks.of(self.document_blocks())


def number_groups(groups: np.ndarray) -> np.ndarray:
    """The `groups`, numbered from 0 in their own order."""
    return np.unique_inverse(groups).inverse_indices.astype(np.int32)


def _read(part: Part, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Copies of a part's scores and predictions, in which missed labels come last."""
    precision = np.result_type(part.scores.dtype, np.float32)
    scores = _cut(part.scores, rows, columns).astype(precision, copy=False)
    predictions = _cut(part.predictions, rows, columns).astype(bool, copy=False)
    if len(part.missed):
        is_missed = np.isin(columns, part.missed)
        np.copyto(scores, -np.inf, where=is_missed)
        predictions &= ~is_missed
    return scores, predictions


def _cut(array: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if len(columns) and columns[-1] - columns[0] < 4 * len(columns):
        # Copying a stretch of each row is several times as fast as picking cell by cell.
        stretch = np.asarray(array)[rows, columns[0] : columns[-1] + 1]
        if stretch.shape[1] == len(columns):
            return stretch
        return stretch.take(columns - columns[0], axis=1)
    return np.asarray(array)[np.ix_(rows, columns)]


def _dense(truth: Any) -> np.ndarray:
    return np.asarray(truth.toarray() if sparse.issparse(truth) else truth, dtype=bool)
