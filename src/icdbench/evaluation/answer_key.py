"""From a model's scores to its rows of results.csv and intervals.csv."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from icdbench.evaluation.intervals import interval_table
from icdbench.evaluation.metrics import score_table
from icdbench.evaluation.scores import CV, Scores, belongs


@dataclass(frozen=True)
class Outcome:
    """A model's scores by split, with the metrics and intervals that follow from them."""

    scores: dict[str, Scores]
    results: list[tuple[Any, ...]]  # variant, resample, split, label, metric, value
    intervals: list[tuple[Any, ...]]  # split, label, metric, value, low, high, draws


@dataclass(frozen=True)
class AnswerKey:
    """Everything that metrics need besides a model's scores.

    Attributes
    ----------
    truth : ndarray or CSR array of bool
        The labels of every document.
    groups : ndarray
        The group number of every document.
    labels : list of str
        The name of each column of `truth`.
    empty_column : bool
        Whether the ``paper_*`` metrics count a twentieth, empty label.
    only_present : bool
        Whether each split is scored on just the labels that it has.
    missed : dict
        By split, the columns that count as neither ranked nor predicted, whatever their scores.
    """

    truth: Any
    groups: np.ndarray
    labels: list[str]
    empty_column: bool
    only_present: bool = False
    missed: dict[str, np.ndarray] = field(default_factory=dict)

    def metrics(self, scored: Scores) -> list[tuple[str, str, float]]:
        """The label, metric and value of every metric on one split."""
        truth = self.truth[scored.rows]
        return score_table(truth, scored.scores, scored.predictions, self.labels, self.empty_column)

    def outcome(self, splits: dict[str, Scores], draws: int, seed: int) -> Outcome:
        """Every metric on each of `splits`, and intervals from `draws` bootstrap draws."""
        rows = [("", "", name, *row) for name, s in splits.items() for row in self.metrics(s)]
        return Outcome(splits, rows, self._intervals(splits, draws, seed))

    def _intervals(self, splits: dict[str, Scores], draws: int, seed: int) -> list[tuple[Any, ...]]:
        rows = []
        for split in (CV, "test", "transfer"):
            parts = [scored for name, scored in splits.items() if belongs(name, split)]
            if parts:
                table = interval_table(
                    self.truth, self.groups, parts, self.labels, self.empty_column, draws, seed
                )
                rows += [(split, *row) for row in table]
        return rows
