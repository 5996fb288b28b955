"""ROC and precision-recall curves at fixed points.

A fixed grid lets folds be averaged, keeps files small, and puts no single note into a figure.
"""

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
    """None unless both classes occur.

    The curves turn only at the scores of positives, so two plain sorts are enough.
    """
    positive, negative = np.sort(scores[truth]), np.sort(scores[~truth])
    if not len(positive) or not len(negative):
        return None
    cuts = np.unique(positive)[::-1]

    def reached(ordered: np.ndarray) -> np.ndarray:
        """For each cut in turn, how many scores are above it, then how many are at or above."""
        below = [np.searchsorted(ordered, cuts, side) for side in ("right", "left")]
        return len(ordered) - np.column_stack(below).ravel()

    hits, false_alarms = reached(positive), reached(negative)
    recalls = hits / len(positive)
    rates = np.interp(FALSE_POSITIVE_RATES, false_alarms / len(negative), recalls, left=0)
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
