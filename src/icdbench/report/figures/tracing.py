"""ROC and precision-recall curves at fixed points.

A fixed grid lets folds be averaged, keeps files small, and puts no single note into a figure.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from icdbench.report.figures.extracts import extract
from icdbench.report.label_choice import drawable_labels
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

RECALLS = np.linspace(0, 1, 101)
FALSE_POSITIVE_RATES = RECALLS**2  # closer together where a good model's curve bends


class Trace(NamedTuple):
    """The true positive rate at `FALSE_POSITIVE_RATES`, and the precision at `RECALLS`."""

    true_positive_rates: np.ndarray
    precisions: np.ndarray


def trace(truth: np.ndarray, scores: np.ndarray) -> Trace | None:
    """None unless both classes occur."""
    return trace_in_blocks(scores[truth], [scores[~truth]])


def trace_in_blocks(positive: np.ndarray, negative_blocks: Iterable[np.ndarray]) -> Trace | None:
    """`trace`, from the scores of the positives, and those of the negatives a piece at a time.

    The curves turn only at the scores of positives, so plain sorts are enough.
    """
    cuts = np.unique(positive)[::-1]

    def reached(ordered: np.ndarray) -> np.ndarray:
        """For each cut in turn, how many scores are above it, then how many are at or above."""
        below = [np.searchsorted(ordered, cuts, side) for side in ("right", "left")]
        return len(ordered) - np.column_stack(below).ravel()

    hits = reached(np.sort(positive))
    false_alarms, negatives = np.zeros_like(hits), 0
    for block in negative_blocks:
        false_alarms += reached(np.sort(block))
        negatives += len(block)
    if not len(positive) or not negatives:
        return None
    recalls = hits / len(positive)
    rates = np.interp(FALSE_POSITIVE_RATES, false_alarms / negatives, recalls, left=0)
    precisions = hits[1::2] / (hits + false_alarms)[1::2]
    # Rounded, or a recall of 7/100 would fall short of the grid's 0.07.
    return Trace(rates, precisions[np.searchsorted(recalls[1::2].round(12), RECALLS.round(12))])


def traces(run: Run, cell: Cell, split: str, labels: list[str]) -> dict[str, Trace]:
    """The curves of the labels that have one. Under CV, their mean over the folds."""
    parts = extract(run, cell, split).folds
    found = {}
    for label in labels:
        column = drawable_labels(run.whole).index(label)
        each = [trace(part.truth[:, column], part.scores[:, column]) for part in parts]
        defined = [curves for curves in each if curves is not None]
        if defined:
            found[label] = Trace(*np.mean(defined, axis=0))
    return found
