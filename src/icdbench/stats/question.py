"""One question put to a run's models, and the test that its design calls for."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import ceil

import numpy as np
import pandas as pd

from icdbench.errors import InputError, unknown
from icdbench.evaluation.catalogue import ALL, METRICS, find_metric
from icdbench.evaluation.sample import Sample
from icdbench.runs.records import CELL_COLUMNS, CV, Cell, Scores
from icdbench.runs.run import Run
from icdbench.stats.bootstrap import Estimate, bootstrap
from icdbench.stats.delong import Placements, delong
from icdbench.stats.differences import Difference, corrected_t, paired_bootstrap

MAX_DRAWS = 20_000  # a family that would need more gets normal tails


def main_results(run: Run, metric: str, split: str) -> pd.DataFrame:
    """A metric's rows of results.csv, without searches and refits; for "cv", every fold's."""
    rows = run.results[run.results["metric"] == metric]
    in_split = rows["split"].map(lambda name: _belongs(name, split)).astype(bool)
    return rows[in_split & (rows["variant"] == "") & (rows["resample"] == "")]


def _belongs(name: str, split: str) -> bool:
    return name.startswith("fold-") if split == CV else name == split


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
        self._estimates: dict[tuple[Cell, Cell | None, int], Estimate] = {}
        self._placements: dict[tuple[Cell, Cell | None], Placements] = {}
        self._rows: dict[Cell, dict[str, np.ndarray]] = {}

    @cached_property
    def values(self) -> dict[Cell, np.ndarray]:
        """For each cell that scored the split, its value there, or in each fold."""
        rows = main_results(self.run, self.metric_name, self.split)
        rows = rows[rows["label"] == self.label]
        table = rows.pivot(index=CELL_COLUMNS, columns="split", values="value")
        return dict(zip(map(Cell._make, table.index), table.to_numpy(), strict=True))

    def difference(self, a: Cell, b: Cell, family_size: int) -> Difference:
        """Test `a` against `b`, finely enough for Holm's adjustment over `family_size` tests."""
        if self.split == CV and a.cohort == b.cohort:
            return corrected_t(self.values[a], self.values[b], 1 / (len(self.values[a]) - 1))
        # Cells with the same rows need no partner, so each is computed once for all its pairs.
        sides = [(a, None), (b, None)] if self._same_rows(a, b) else [(a, b), (b, a)]
        if self.metric_name == "auroc" and self.split != CV and self._one_row_per_group(*sides[0]):
            return delong(self._placement(*sides[0]), self._placement(*sides[1]))
        stats = self.run.suite.stats
        # The smallest p is 1 / (draws + 1); let it reach half of Holm's strictest threshold.
        needed = ceil(2 * family_size / stats.alpha)
        normal_tails = needed > max(MAX_DRAWS, stats.draws)
        draws = stats.draws if normal_tails else max(stats.draws, needed)
        first, second = (self._estimate(cell, partner, draws) for cell, partner in sides)
        return paired_bootstrap(first, second, normal_tails)

    def _estimate(self, cell: Cell, partner: Cell | None, draws: int) -> Estimate:
        key = cell, partner, draws
        if key not in self._estimates:
            folds = self._samples(cell, partner)
            undefined = [Estimate(np.nan, np.full(draws, np.nan))]
            seed = self.run.suite.seed
            [self._estimates[key]] = (
                bootstrap(folds, [self.metric], draws, seed) if folds else undefined
            )
        return self._estimates[key]

    def _placement(self, cell: Cell, partner: Cell | None) -> Placements:
        if (cell, partner) not in self._placements:
            [sample] = self._samples(cell, partner)
            self._placements[cell, partner] = Placements.of(sample.truth[:, 0], sample.scores[:, 0])
        return self._placements[cell, partner]

    def _samples(self, cell: Cell, partner: Cell | None) -> Sequence[Sample]:
        """The cell's output on the rows that its partner scored too, in ascending order."""
        run = self.run
        columns = slice(None) if self.label == ALL else [run.labels.index(self.label)]
        shared, samples = self._shared_rows(cell, partner), []
        for name, part in self._parts(cell).items():
            if name in shared:
                rows, kept, _ = np.intersect1d(part.rows, shared[name], return_indices=True)
                arrays = run.truth[rows], part.scores[kept], part.predictions[kept]
                truth, scores, predictions = (array[:, columns] for array in arrays)
                samples.append(
                    Sample.of(truth, scores, predictions, run.groups[rows], run.empty_column)
                )
        return samples

    def _parts(self, cell: Cell) -> dict[str, Scores]:
        parts = self.run.scores(cell)
        names = sorted((n for n in parts if _belongs(n, self.split)), key=lambda n: (len(n), n))
        return {name: parts[name] for name in names}

    def _scored_rows(self, cell: Cell) -> dict[str, np.ndarray]:
        if cell not in self._rows:
            self._rows[cell] = {name: part.rows for name, part in self._parts(cell).items()}
        return self._rows[cell]

    def _same_rows(self, a: Cell, b: Cell) -> bool:
        rows_a, rows_b = self._scored_rows(a), self._scored_rows(b)
        return rows_a.keys() == rows_b.keys() and all(
            np.array_equal(rows, rows_b[name]) for name, rows in rows_a.items()
        )

    def _shared_rows(self, cell: Cell, partner: Cell | None) -> dict[str, np.ndarray]:
        own = self._scored_rows(cell)
        if partner is None:
            return own
        other = self._scored_rows(partner)
        shared = {name: np.intersect1d(own[name], other[name]) for name in own if name in other}
        return {name: rows for name, rows in shared.items() if len(rows)}

    def _one_row_per_group(self, cell: Cell, partner: Cell | None) -> bool:
        rows = self._shared_rows(cell, partner).get(self.split)
        return rows is not None and np.bincount(self.run.groups[rows]).max() == 1


def ask(run: Run, metric: str | None, label: str, split: str | None) -> Question:
    """The question, with the suite's defaults; recent ones are kept with their draws."""
    return _recent(run, metric or run.suite.stats.metric, label, split or run.headline_split)


_recent = lru_cache(maxsize=32)(Question)
