"""A model's operating points, from the scores that a run holds."""

from icdbench.evaluation.operating_points import Counts
from icdbench.evaluation.suggestions import conflict_matrix, row_blocks
from icdbench.runs.records import Cell
from icdbench.runs.run import Run


def held_out_counts(run: Run, cell: Cell) -> Counts | None:
    """Those of all held-out documents but a transfer set's; None unless scores are probabilities.

    Parameters
    ----------
    run : Run
    cell : Cell
        One of its finished models.
    """
    whole = run.whole
    conflicting = conflict_matrix(whole.labels, whole.suite.data.code_system == "none")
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
