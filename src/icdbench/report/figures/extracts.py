"""What figures need of a model's scores. These can fill a gigabyte, so they are read only once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from icdbench.report.figures.reliability import Reliability, reliability
from icdbench.report.label_choice import drawable_labels
from icdbench.runs.records import Cell, Scores
from icdbench.runs.run import Run

VALUES_AT_ONCE = 2**20


class Columns(NamedTuple):
    """The truth and the scores of `drawable_labels` on one fold, or on a single set."""

    truth: np.ndarray
    scores: np.ndarray


class Extract(NamedTuple):
    """One model on one split. `reliability` covers every label."""

    folds: list[Columns]
    reliability: Reliability | None


_extracts: WeakKeyDictionary[Run, dict[tuple[Cell, str], Extract]] = WeakKeyDictionary()


def extract(run: Run, cell: Cell, split: str) -> Extract:
    """The extract of a `run`'s `cell` on a `split`, which may be "cv"."""
    known = _extracts.setdefault(run.whole, {})
    if (cell, split) not in known:
        known[cell, split] = _read(run.whole, cell, split)
    return known[cell, split]


def _read(whole: Run, cell: Cell, split: str) -> Extract:
    parts = list(whole.scores(cell, split).values())
    columns = [whole.label_columns[label] for label in drawable_labels(whole)]
    truth = whole.sparse_truth[:, columns]
    folds = [Columns(truth[part.rows].toarray(), part.scores[:, columns]) for part in parts]
    return Extract(folds, reliability(score_blocks(whole, parts)))


def score_blocks(whole: Run, parts: Iterable[Scores]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The truth and the scores of `parts`, a few documents at a time."""
    size = max(1, VALUES_AT_ONCE // len(whole.labels))
    for part in parts:
        for start in range(0, len(part.rows), size):
            block = slice(start, start + size)
            yield whole.sparse_truth[part.rows[block]].toarray(), part.scores[block]
