"""Which adjustments a run's intervals needed, for the account of its methods."""

from typing import NamedTuple

import numpy as np

from icdbench.evaluation.bootstrap import has_long_tail
from icdbench.evaluation.pooling import is_exact
from icdbench.evaluation.rows import scarce_labels
from icdbench.runs.records import CV, Scores
from icdbench.runs.rescoring import is_format_1
from icdbench.runs.run import Run
from icdbench.stats.pairing import scored_rows


class Resampling(NamedTuple):
    """How the headline intervals of the whole cohort were made.

    Attributes
    ----------
    halves : bool
        Macro values were drawn by double or nothing.
    widened : bool
        Some fold has a label with few positives, so the spread between folds was allowed for.
    first_order : bool
        The draws of micro AUROC and AUPRC are first-order.
    """

    halves: bool
    widened: bool
    first_order: bool


def resampling_of(run: Run) -> Resampling:
    """Work that out from a `run`'s labels and splits, on which alone it depends."""
    run = run.whole
    cell = (run.models or run.cells)[0]
    key, nothing = run.answer_key(cell.cohort), np.zeros((0, 0))
    rows = scored_rows(run, cell, run.headline_split)
    parts = {name: Scores(part, nothing, nothing) for name, part in rows.items()}
    folds = [key.sample({name: part}) for name, part in parts.items()]
    pooled = (run.main_results("auroc_macro")["split"] == CV).any()
    of_macro = [key.sample(parts)] if pooled else folds
    widens = len(of_macro) > 1 and not is_format_1(set(run.intervals["metric"].unique()))
    return Resampling(
        halves=any(map(has_long_tail, of_macro)),
        widened=widens and bool(scarce_labels(folds, len(run.labels)).any()),
        first_order=not all(map(is_exact, folds)),
    )
