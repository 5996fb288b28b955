"""One question put to a run's models, and the test that its design calls for."""

from functools import cached_property, lru_cache
from math import ceil

import numpy as np
import pandas as pd

from icdbench.errors import InputError, unknown
from icdbench.evaluation.bootstrap import Resampled, bootstrap
from icdbench.evaluation.catalogue import ALL, METRICS, find_metric
from icdbench.evaluation.listing import MANY_LABELS
from icdbench.evaluation.measuring import measure
from icdbench.runs.records import CELL_COLUMNS, CV, Cell
from icdbench.runs.run import Run
from icdbench.stats.delong import Placements, delong
from icdbench.stats.differences import Difference, corrected_t, paired_bootstrap
from icdbench.stats.pairing import Pairing, Side

MAX_DRAWS = 20_000  # a family that would need more gets normal tails


class Question:
    """Which of two models does better on this metric, label and split?

    It keeps what it computes for a model, so a family of pairs costs one bootstrap per model.
    """

    def __init__(self, run: Run, metric: str, label: str, split: str) -> None:
        self.run, self.metric_name, self.label, self.split = run, metric, label, split
        self.metric = find_metric(metric)
        if label != ALL and label not in run.labels:
            raise unknown("label", label, run.labels)
        if self.metric.per_label and label == ALL:
            raise InputError(f"{metric} is for one label. Name a label, or use {metric}_macro.")
        if not self.metric.per_label and label != ALL:
            choices = ", ".join(name for name, other in METRICS.items() if other.per_label)
            raise InputError(f"{metric} covers all labels. For one label, use: {choices}.")
        self._pairing = Pairing(run, label, split)
        self._estimates: dict[tuple[Side, int, bool], Resampled] = {}
        self._placements: dict[Side, Placements | None] = {}

    @cached_property
    def _rows(self) -> pd.DataFrame:
        rows = self.run.main_results(self.metric_name, self.split)
        return rows[rows["label"] == self.label]

    @cached_property
    def values(self) -> dict[Cell, np.ndarray]:
        """For each cell that scored the split, its value there, or in each fold."""
        rows = self._rows.sort_values("split")
        numbers, positions = rows["value"].to_numpy(), rows.groupby(CELL_COLUMNS).indices
        values = {Cell._make(names): numbers[found] for names, found in positions.items()}
        # results.csv leaves out many labels' rows on some splits, and format 1 lacks some metrics.
        scored = self.run.main_results("auroc_micro", self.split)[CELL_COLUMNS].drop_duplicates()
        for cell in map(Cell._make, scored.to_numpy()):
            if cell not in values:
                values[cell] = self._from_scores(cell)
        return values

    def _from_scores(self, cell: Cell) -> np.ndarray:
        key = self.run.answer_key(cell.cohort)
        column = self.run.label_columns[self.label] if self.metric.per_label else None
        values = []
        for name, part in sorted(self.run.scores(cell, self.split).items()):
            [measured] = measure(key.sample({name: part}, column=column), [self.metric])
            values.append(measured.values.item())
        return np.array(values)

    @cached_property
    def _pooled_cohorts(self) -> set[str]:
        """The cohorts whose value is of all folds' scores together."""
        return set(self._rows["cohort"][self._rows["split"] == CV])

    def difference(self, a: Cell, b: Cell, family_size: int) -> Difference:
        """Test `a` against `b`, finely enough for Holm's adjustment over `family_size` tests."""
        pooled = not self._pooled_cohorts.isdisjoint({a.cohort, b.cohort})
        if self.split == CV and a.cohort == b.cohort and not pooled:
            return corrected_t(self.values[a], self.values[b], 1 / (len(self.values[a]) - 1))
        side_a, side_b = self._pairing.sides(a, b)
        if not pooled:
            first, second = self._for_delong(side_a), self._for_delong(side_b)
            if first and second:
                return delong(first, second)
        stats = self.run.suite.stats
        # The smallest p is 1 / (draws + 1); let it reach half of Holm's strictest threshold.
        needed = ceil(2 * family_size / stats.alpha)
        affordable = MAX_DRAWS if len(self.run.labels) <= MANY_LABELS else 0
        normal_tails = needed > max(affordable, stats.draws)
        draws = stats.draws if normal_tails else max(stats.draws, needed)
        estimates = self._estimate(side_a, draws, pooled), self._estimate(side_b, draws, pooled)
        return paired_bootstrap(*estimates, normal_tails)

    def _estimate(self, side: Side, draws: int, pooled: bool) -> Resampled:
        if (side, draws, pooled) not in self._estimates:
            estimate = Resampled(np.nan, np.full(draws, np.nan))
            folds = self._pairing.samples(side, pooled)
            if folds:
                [estimate] = bootstrap(folds, [self.metric], draws, self.run.suite.seed)
            self._estimates[side, draws, pooled] = estimate
        return self._estimates[side, draws, pooled]

    def _for_delong(self, side: Side) -> Placements | None:
        """None unless this is one label's AUROC on a single set with one row per patient."""
        if self.metric_name == "auroc" and side not in self._placements:
            self._placements[side] = None
            match self._pairing.samples(side):
                case [only] if only.n_groups == len(only.group):
                    block = only.block(slice(None))
                    self._placements[side] = Placements.of(block.truth[:, 0], block.scores[:, 0])
        return self._placements.get(side)


def ask(run: Run, metric: str | None, label: str, split: str | None) -> Question:
    """The question, with the suite's defaults; recent ones are kept with their draws."""
    return _recent(run.whole, metric or run.suite.stats.metric, label, split or run.headline_split)


_recent = lru_cache(maxsize=32)(Question)
