"""Comparisons between a run's models, adjusted over all of their pairs.

A reader picks a pair, or the leader, after seeing the results. Adjusting over the comparisons
shown would ignore that choice; adjusting over every pair holds whichever is picked.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import isnan

import numpy as np

from icdbench.errors import InputError
from icdbench.evaluation.catalogue import ALL
from icdbench.runs.records import CV, Cell, belongs
from icdbench.runs.run import Run
from icdbench.stats.comparison import Comparison
from icdbench.stats.holm import holm
from icdbench.stats.question import Question, ask


def compare(
    run: Run,
    a: Cell,
    b: Cell,
    metric: str | None = None,
    label: str = ALL,
    split: str | None = None,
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

    Returns
    -------
    Comparison
        Adjusted over all pairs of distinct models in the cohorts of `a` and `b`.
    """
    question = ask(run, metric, label, split)
    for cell in (a, b):
        if cell not in question.values:
            raise InputError(
                f"{cell.name} has no scores on split '{question.split}'. "
                f"Its splits are: {', '.join(_splits(run, cell)) or 'none'}."
            )
    cells = [cell for cell in run.distinct if cell.cohort in (a.cohort, b.cohort)]
    comparison = _family(question, _scored(question, cells)).compare(a, b)
    if comparison is None:
        raise InputError(
            f"{question.metric_name} is undefined in too many of the folds or documents that both "
            "models scored. Choose another metric, or a more frequent label."
        )
    return comparison


@dataclass(frozen=True)
class Standings:
    """The leader, and its comparison with each other model that could be tested."""

    best: Cell | None
    comparisons: dict[Cell, Comparison]
    description: str

    def worse(self, cell: Cell) -> bool:
        """Whether the leader is significantly better than this cell."""
        comparison = self.comparisons.get(cell)
        return comparison is not None and comparison.significant and comparison.favours_a


def against_best(
    run: Run,
    metric: str | None = None,
    label: str = ALL,
    split: str | None = None,
    cells: list[Cell] | None = None,
) -> Standings:
    """Compare the best of `cells` (by default, the whole cohort's) with each of the others.

    The other parameters are those of `compare`.
    """
    question = ask(run, metric, label, split)
    members = _scored(question, run.models if cells is None else cells)
    if not members:
        return Standings(None, {}, "No test was possible.")
    best = run.ranked(members, question.split, question.metric_name, label)[0]
    family = _family(question, members)
    rivals = {run.computation(cell): family.compare(best, cell) for cell in members if cell != best}
    comparisons = {}
    for cell in run.cells:  # repeats of one model share its comparison
        comparison = rivals.get(run.computation(cell))
        if comparison:
            comparisons[cell] = comparison
    if not comparisons:
        return Standings(best, {}, "No test was possible.")
    tests = " or ".join(dict.fromkeys(found.test for found in comparisons.values()))
    alpha = run.suite.stats.alpha
    description = f"{tests[0].upper()}{tests[1:]}, Holm-adjusted p < {alpha:g} over {family.name}."
    return Standings(best, comparisons, description)


class _AllPairs:
    """Every pair of some distinct cells, tested and adjusted together."""

    def __init__(self, question: Question, cells: tuple[Cell, ...]) -> None:
        self.question = question
        pairs = list(combinations(cells, 2))
        self.size = len(pairs)
        adjusted = holm([question.difference(a, b, self.size).p for a, b in pairs])
        self.adjusted = dict(zip(map(self._key, pairs), adjusted, strict=True))
        tested = int(np.count_nonzero(~np.isnan(adjusted)))
        pairs_of = f"all {tested:,}" if tested == self.size else f"the {tested:,} testable"
        self.name = f"{pairs_of} pairs of {len(cells)} models" if tested > 1 else "one comparison"

    def compare(self, a: Cell, b: Cell) -> Comparison | None:
        tested = self.question.difference(a, b, self.size)
        if isnan(tested.p):
            return None
        # Only a model paired with itself is outside the family.
        adjusted = self.adjusted.get(self._key((a, b)), 1.0)
        return Comparison.of(self.question, a, b, tested, adjusted, self.name)

    def _key(self, pair: tuple[Cell, Cell]) -> frozenset[tuple[str, str, str]]:
        return frozenset(self.question.run.computation(cell) for cell in pair)


_family = lru_cache(maxsize=32)(_AllPairs)


def _scored(question: Question, cells: list[Cell]) -> tuple[Cell, ...]:
    """The distinct cells for which the metric has a value."""
    values = question.values
    defined = (cell for cell in cells if cell in values and not np.isnan(values[cell]).all())
    return tuple(question.run.without_repeats(defined))


def _splits(run: Run, cell: Cell) -> list[str]:
    scored = run.scores(cell) if cell in run.cells else {}
    return sorted({CV if belongs(name, CV) else name for name in scored})
