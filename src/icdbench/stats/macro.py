"""Which labels a run's macro values cover."""

from typing import NamedTuple

from icdbench.runs.places import has_private
from icdbench.runs.records import CV, Cell
from icdbench.runs.run import Run


class MacroLabels(NamedTuple):
    """How many labels a macro value covers.

    Attributes
    ----------
    covered : int
    total : int
        The run's labels.
    fewest : int
        Below `covered` only for the 19 groups, where each fold averages the groups that it has.
    pooled : bool
        Whether the value is of all folds' scores together, and not a mean over the folds.
    """

    covered: int
    total: int
    fewest: int
    pooled: bool

    @property
    def phrase(self) -> str:
        """For example, "1,412 of 2,000 labels, on the folds' pooled scores"."""
        if self.fewest < self.covered:
            return f"{self.fewest:,} to {self.covered:,} of {self.total:,} labels in each fold"
        text = f"{self.covered:,} of {self.total:,} labels"
        return f"{text}, on the folds' pooled scores" if self.pooled else text


def macro_labels(
    run: Run, metric: str, split: str | None = None, cell: Cell | None = None
) -> MacroLabels | None:
    """The labels behind a macro value; None for any other metric, or a split that was not scored.

    Parameters
    ----------
    run : Run
    metric : str
    split : str, optional
        By default, the headline split.
    cell : Cell, optional
        By default, the whole cohort's first model. Within a cohort, only ``precision_macro``
        differs between models.
    """
    rows = run.whole.main_results(f"labels_{metric}", split)
    cells = run.models[:1] if cell is None else [cell]
    rows = rows[rows.set_index(list(Cell._fields)).index.isin(cells)]
    if rows.empty:
        return None
    total = len(run.whole.labels) + (0 if has_private(run.path) else run.manifest.labels_withheld)
    pooled = bool((rows["split"] == CV).any())
    return MacroLabels(int(rows["value"].max()), total, int(rows["value"].min()), pooled)
