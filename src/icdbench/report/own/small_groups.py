"""Pooling the groups of patients that are too small to be shown: see docs/privacy.md."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from icdbench.datasets.demographics import ATTRIBUTES, SMALLEST_COUNT
from icdbench.report.label_results import scored_documents
from icdbench.report.wording import listed
from icdbench.runs.run import Run

OTHER = "Other"
WHERE_SHOWN = "The report in private/, and --include-small, show smaller groups."


def withholds(run: Run) -> bool:
    """Whether `run` is the shareable view of restricted data."""
    return run is not run.whole and run.manifest.restricted


@dataclass(frozen=True, eq=False)
class Scope:
    """The documents that an analysis covers, and the one label's `column` if it has only one."""

    run: Run
    cohort: str
    split: str
    column: int | None = None

    @cached_property
    def rows(self) -> np.ndarray:
        return scored_documents(self.run, self.cohort, self.split)

    @cached_property
    def _patients(self) -> np.ndarray:
        return np.asarray(pd.factorize(self.run.documents["patient_id"])[0][self.rows])

    @cached_property
    def _is_positive(self) -> np.ndarray:
        truth = self.run.sparse_truth[self.rows]
        return np.asarray(
            (truth if self.column is None else truth[:, [self.column]]).sum(axis=1) > 0
        )

    def is_small(self, among: np.ndarray) -> bool:
        """Whether metrics of the `rows` that are `among` these would describe a few patients.

        Recall is about those with a label. For a single label, so is precision about those without.
        """
        sides = [self._is_positive]
        if self.column is not None or len(self.run.whole.labels) == 1:
            sides.append(~self._is_positive)
        return any(len(np.unique(self._patients[among & side])) < SMALLEST_COUNT for side in sides)


def pooled(scope: Scope, values: pd.Categorical, by: str) -> pd.Categorical | None:
    """The `values` of the `scope`'s rows, with small groups as one; None if no other is left.

    The pool takes in the next smallest groups until it is large enough itself. To leave it out
    would not do, since the other groups and the total would give it away.
    """
    if not withholds(scope.run):
        return values
    by_size = list(values.value_counts().sort_values(kind="stable").index)
    small = {name for name in by_size if scope.is_small(np.asarray(values == name))}
    pool = small | _hidden_in_summary(scope, by, by_size)
    if not pool:
        return values
    if OTHER in by_size:
        pool.add(OTHER)
    rest = [name for name in by_size if name not in pool]
    while rest and scope.is_small(values.isin(pool)):
        pool.add(rest.pop(0))
    if not rest:
        return None
    # The name of a small group would itself say that somebody is in it.
    large = [name for name in values.categories if name in pool - small - {OTHER}]
    title = listed([*large, "others"], most=3) if large else OTHER
    names = [name for name in values.categories if name in rest]
    return pd.Categorical(np.where(values.isin(pool), title, values), [*names, title])


def _hidden_in_summary(scope: Scope, by: str, names: list[str]) -> set[str]:
    """The groups whose counts summary.json hides, or has pooled. A row here would undo that."""
    if by not in ATTRIBUTES:
        return set()
    cohort = "transfer" if scope.split == "transfer" else scope.cohort
    counts = scope.run.summary["cohorts"][cohort].get("demographics", {}).get(by, {})
    return {name for name in names if counts.get(name) is None or name == OTHER}
