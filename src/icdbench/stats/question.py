"""One question put to a run's models, and the test that its design calls for."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from icdbench.errors import InputError, unknown
from icdbench.evaluation.bootstrap import Resampled, bootstrap, over_seeds
from icdbench.evaluation.catalogue import ALL, METRICS, find_metric
from icdbench.evaluation.formulas.arithmetic import defined_mean
from icdbench.evaluation.listing import MANY_LABELS
from icdbench.evaluation.measuring import measure
from icdbench.runs.records import CELL_COLUMNS, CV, Cell
from icdbench.runs.run import Run
from icdbench.stats.delong import Placements, delong
from icdbench.stats.differences import (
    Difference,
    corrected_bootstrap_t,
    corrected_t,
    paired_bootstrap,
)
from icdbench.stats.entrants import Entrant
from icdbench.stats.pairing import Pairing, Side, scored_rows

MAX_DRAWS = 20_000  # a family that would need more gets normal tails


class Drawing(NamedTuple):
    """How many bootstrap `draws` to make, from which `seed`, and whether folds are `pooled`."""

    draws: int
    seed: int
    pooled: bool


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
        self.pairing = Pairing(run, label, split)
        self._estimates: dict[tuple[Side, Drawing], Resampled] = {}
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
        by_seed = []
        for seed in self.run.seeds(cell):
            values = []
            for name, part in sorted(self.run.scores(cell, self.split, seed).items()):
                [measured] = measure(key.sample({name: part}, column=column), [self.metric])
                values.append(measured.values.item())
            by_seed.append(values)
        return defined_mean(np.array(by_seed))

    def has_value(self, cell: Cell) -> bool:
        """Whether the metric is defined for a `cell` on this split."""
        return cell in self.values and not np.isnan(self.values[cell]).all()

    @cached_property
    def seed_values(self) -> dict[Cell, np.ndarray]:
        """For each cell with several seeds, the value of each."""
        rows = self.run.seed_results.dropna(subset="value")
        wanted = [self.metric_name, self.label, self.split]
        rows = rows[(rows[["metric", "label", "split"]] == wanted).all(axis=1)]
        by_cell = rows.groupby(CELL_COLUMNS)["value"]
        return {Cell._make(cell): part.to_numpy() for cell, part in by_cell if len(part) > 1}

    @cached_property
    def folds(self) -> int:
        """How many the split stands for: 1, unless it is "cv"."""
        return len(scored_rows(self.run, self.run.cells[0], CV)) if self.split == CV else 1

    @cached_property
    def pooled_cohorts(self) -> set[str]:
        """The cohorts whose value is of all folds' scores together."""
        return set(self._rows["cohort"][self._rows["split"] == CV])

    def estimate(self, side: Side, drawing: Drawing) -> Resampled:
        """The value and draws of one `side`, over all of its seeds."""
        if (side, drawing) not in self._estimates:
            by_seed = []
            for seed in self.run.seeds(side.cell):
                folds = self.pairing.samples(side, drawing.pooled, seed)
                if folds:
                    by_seed += bootstrap(folds, [self.metric], drawing.draws, drawing.seed)
            undefined = Resampled(np.nan, np.full(drawing.draws, np.nan))
            self._estimates[side, drawing] = over_seeds(by_seed or [undefined])
        return self._estimates[side, drawing]

    def placements(self, side: Side) -> Placements | None:
        """For DeLong's test: None unless this is one fit's AUROC, with one row per patient."""
        if self.metric_name == "auroc" and side not in self._placements:
            self._placements[side] = None
            if len(self.run.seeds(side.cell)) == 1 and self.pairing.has_independent_rows(side):
                block = self.pairing.samples(side)[0].block(slice(None))
                self._placements[side] = Placements.of(block.truth[:, 0], block.scores[:, 0])
        return self._placements.get(side)


class Answer(NamedTuple):
    """One model's answer to a question."""

    question: Question
    cell: Cell

    @property
    def entrant(self) -> Entrant:
        return Entrant(self.question.run, self.cell)

    @property
    def values(self) -> np.ndarray:
        return self.question.values[self.cell]

    @property
    def own_side(self) -> Side:
        """The model on all the rows that it scored."""
        return self.question.pairing.sides(self.cell, self.cell)[0]


def drawing_for(answers: Sequence[Answer]) -> Drawing:
    """The draws that some `answers` share, which do not depend on their order."""
    suites = [answer.question.run.suite for answer in answers]
    return Drawing(
        max(suite.stats.draws for suite in suites),
        min(suite.seed for suite in suites),
        any(answer.cell.cohort in answer.question.pooled_cohorts for answer in answers),
    )


def difference_of(a: Answer, b: Answer, family_size: int, from_draws: bool = False) -> Difference:
    """Test `a` against `b`, finely enough for Holm's adjustment over `family_size` tests.

    Models of two runs must have been scored on the same documents. With `from_draws`, a mean over
    folds gets the test of the model confidence set, which needs the scores and has more power.
    """
    question, drawing = a.question, drawing_for([a, b])
    same_run = question.run is b.question.run
    same_rows = a.cell.cohort == b.cell.cohort or not same_run
    if question.split == CV and same_rows and not drawing.pooled:
        if from_draws:
            first, second = (each.question.estimate(each.own_side, drawing) for each in (a, b))
            return corrected_bootstrap_t(first, second, question.folds, a.values - b.values)
        by_seed = [answer.question.seed_values.get(answer.cell) for answer in (a, b)]
        seeds = [values for values in by_seed if values is not None]
        return corrected_t(a.values, b.values, 1 / (len(a.values) - 1), seeds)
    side_a, side_b = (
        (a.own_side, b.own_side) if same_rows else question.pairing.sides(a.cell, b.cell)
    )
    if drawing.pooled:
        estimates = question.estimate(side_a, drawing), b.question.estimate(side_b, drawing)
        return corrected_bootstrap_t(*estimates, question.folds)
    placed_a, placed_b = question.placements(side_a), b.question.placements(side_b)
    if placed_a and placed_b:
        return delong(placed_a, placed_b)
    # The smallest p is 1 / (draws + 1); let it reach half of Holm's strictest threshold.
    needed = ceil(2 * family_size / question.run.suite.stats.alpha)
    affordable = MAX_DRAWS if len(question.run.labels) <= MANY_LABELS else 0
    normal_tails = needed > max(affordable, drawing.draws)
    if not normal_tails:
        drawing = drawing._replace(draws=max(drawing.draws, needed))
    estimates = question.estimate(side_a, drawing), b.question.estimate(side_b, drawing)
    return paired_bootstrap(*estimates, normal_tails)


def answer_of(entrant: Entrant, metric: str | None, label: str, split: str | None) -> Answer:
    """An `entrant`'s answer to the question that `ask` makes of the other arguments."""
    return Answer(ask(entrant.run, metric, label, split), entrant.cell)


def ask(run: Run, metric: str | None, label: str, split: str | None) -> Question:
    """The question, with the suite's defaults; recent ones are kept with their draws."""
    return _recent(run.whole, metric or run.suite.stats.metric, label, split or run.headline_split)


_recent = lru_cache(maxsize=32)(Question)
