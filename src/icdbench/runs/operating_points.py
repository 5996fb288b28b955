"""A model's operating points, from the scores that a run holds."""

import numpy as np
from scipy import sparse

from icdbench.codes.hierarchy import standing_conflicts
from icdbench.evaluation.operating_points import Counts
from icdbench.evaluation.suggestions import relation, row_blocks
from icdbench.runs.records import Cell
from icdbench.runs.run import Run


def conflict_matrix(run: Run) -> sparse.csr_array:
    """Which of a whole `run`'s labels are not to be suggested together."""
    pairs = np.empty((0, 2), np.int64)
    if run.suite.data.code_system != "none":
        pairs = standing_conflicts(run.labels, run.sparse_truth)
    return relation(np.vstack([pairs, pairs[:, ::-1]]), len(run.labels))


def held_out_counts(run: Run, cell: Cell) -> Counts | None:
    """Those of all held-out documents but a transfer set's; None unless scores are probabilities.

    Parameters
    ----------
    run : Run
    cell : Cell
        One of its finished models.
    """
    whole = run.whole
    conflicting = conflict_matrix(whole)
    counts = Counts.none()
    for split, scored in whole.scores(cell).items():
        if split == "transfer":
            continue
        if scored.scores.min() < 0 or scored.scores.max() > 1:
            return None
        for block in row_blocks(*scored.scores.shape):
            truth = whole.sparse_truth[scored.rows[block]]
            counts += Counts.of(scored.scores[block], truth, conflicting)
    return counts
