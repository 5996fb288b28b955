"""Comparisons between a run's models.

A reader may pick a pair after seeing the results. So unless it was planned, a pair is adjusted over
every pair, which holds whichever is picked.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import isnan

import numpy as np

from icdbench.errors import InputError
from icdbench.evaluation.catalogue import ALL
from icdbench.runs.records import CV, Cell, belongs
from icdbench.runs.run import Run
from icdbench.stats.best import BestSet, could_be_best
from icdbench.stats.comparison import Comparison
from icdbench.stats.differences import Difference
from icdbench.stats.entrants import Entrant
from icdbench.stats.holm import holm
from icdbench.stats.planned import compare_pairs, suite_pairs, within_run
from icdbench.stats.question import Answer, Question, ask, difference_of


def compare(
    run: Run,
    a: Cell,
    b: Cell,
    metric: str | None = None,
    label: str = ALL,
    split: str | None = None,
    planned: Sequence[tuple[Cell, Cell]] | None = None,
) -> Comparison:
    """Test whether two models differ, with the test that the run's design calls for.

    Parameters
    ----------
    run : Run
    a, b : Cell
        See `Run.cell`.
    metric : str, optional
        By default, the one that ranks the suite's models.
    label : str
        A label's name, for a per-label metric.
    split : str, optional
        "cv", "validation", "test" or "transfer"; by default, the run's headline split.
    planned : sequence of (Cell, Cell), optional
        The pairs that were chosen in advance; by default, the suite's.

    Returns
    -------
    Comparison
        Adjusted over the planned pairs if it is one of them, or else over all pairs of distinct
        models in the cohorts of `a` and `b`.
    """
    question = ask(run, metric, label, split)
    for cell in (a, b):
        if cell not in question.values:
            raise InputError(
                f"{cell.name} has no scores on split '{question.split}'. "
                f"Its splits are: {', '.join(_splits(run, cell)) or 'none'}."
            )
    planned = suite_pairs(run)[0] if planned is None else planned
    if any(_key(run, pair) == _key(run, (a, b)) for pair in planned):
        comparison = compare_pairs(within_run(run, [(a, b), *planned]), metric, label, split)[0]
    else:
        cells = [cell for cell in run.distinct if cell.cohort in (a.cohort, b.cohort)]
        comparison = _family(question, _scored(question, cells)).compare(a, b)
    if comparison is None:
        raise InputError(
            f"{question.metric_name} is undefined in too many of the folds or documents that both "
            "models scored. Choose another metric, or a more frequent label."
        )
    return comparison


def against_best(
    run: Run,
    metric: str | None = None,
    label: str = ALL,
    split: str | None = None,
    cells: list[Cell] | None = None,
) -> BestSet[Cell]:
    """The model confidence set of `cells` of one cohort, by default all of the whole cohort's.

    The other parameters are those of `compare`.
    """
    question = ask(run, metric, label, split)
    return _standings(question, tuple(run.models if cells is None else cells))


@lru_cache(maxsize=32)
def _standings(question: Question, cells: tuple[Cell, ...]) -> BestSet[Cell]:
    run = question.run
    wanted = {run.computation(cell) for cell in cells}
    repeats = [cell for cell in run.cells if run.computation(cell) in wanted and cell not in cells]
    entrants = [Entrant(run, cell) for cell in [*cells, *repeats]]
    found = could_be_best(entrants, question.metric_name, question.label, question.split)
    comparisons = {entrant.cell: comparison for entrant, comparison in found.comparisons.items()}
    return BestSet([entrant.cell for entrant in found.ranked], comparisons, found.description)


class _AllPairs:
    """Every pair of some distinct cells, tested and adjusted together."""

    def __init__(self, question: Question, cells: tuple[Cell, ...]) -> None:
        self.question = question
        pairs = list(combinations(cells, 2))
        self.size = len(pairs)
        adjusted = holm([self._difference(a, b).p for a, b in pairs])
        keys = [_key(question.run, pair) for pair in pairs]
        self.adjusted = dict(zip(keys, adjusted, strict=True))
        tested = int(np.count_nonzero(~np.isnan(adjusted)))
        pairs_of = f"all {tested:,}" if tested == self.size else f"the {tested:,} testable"
        self.name = f"{pairs_of} pairs of {len(cells)} models" if tested > 1 else "one comparison"

    def compare(self, a: Cell, b: Cell) -> Comparison | None:
        tested = self._difference(a, b)
        if isnan(tested.p):
            return None
        # Only a model paired with itself is outside the family.
        adjusted = self.adjusted.get(_key(self.question.run, (a, b)), 1.0)
        answers = Answer(self.question, a), Answer(self.question, b)
        return Comparison.of(*answers, tested, adjusted, self.name)

    def _difference(self, a: Cell, b: Cell) -> Difference:
        return difference_of(Answer(self.question, a), Answer(self.question, b), self.size)


_family = lru_cache(maxsize=32)(_AllPairs)


def _key(run: Run, pair: tuple[Cell, Cell]) -> frozenset[tuple[str, str, str]]:
    return frozenset(run.computation(cell) for cell in pair)


def _scored(question: Question, cells: list[Cell]) -> tuple[Cell, ...]:
    """The distinct cells for which the metric has a value."""
    return tuple(question.run.without_repeats(filter(question.has_value, cells)))


def _splits(run: Run, cell: Cell) -> list[str]:
    scored = run.scored_rows(cell) if cell in run.cells else {}
    return sorted({CV if belongs(name, CV) else name for name in scored})
