"""Comparisons that were chosen before the results were seen."""

from collections.abc import Sequence
from math import isnan

from icdbench.errors import InputError
from icdbench.evaluation.catalogue import ALL
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.comparison import Comparison
from icdbench.stats.entrants import Entrant, require_paired
from icdbench.stats.holm import holm
from icdbench.stats.question import answer_of, difference_of


def compare_pairs(
    pairs: Sequence[tuple[Entrant, Entrant]],
    metric: str | None,
    label: str = ALL,
    split: str | None = None,
) -> list[Comparison | None]:
    """Test each pair, with Holm's adjustment over just these.

    Parameters
    ----------
    pairs : sequence of (Entrant, Entrant)
        A pair that is given twice, in either order, counts once.
    metric : str or None
        None stands for the metric of the first model's suite.
    label : str
        A label's name, for a per-label metric.
    split : str, optional
        By default, the headline split.

    Returns
    -------
    list of Comparison or None
        None for a pair whose values are undefined.

    Raises
    ------
    InputError
        For models of two runs that were not scored on the same documents.
    """
    keys = [frozenset(entrant.computation for entrant in pair) for pair in pairs]
    tested = {}
    for place, pair in enumerate(pairs):
        name = metric or pairs[0][0].run.suite.stats.metric
        a, b = (answer_of(entrant, name, label, split) for entrant in pair)
        if not (a.question.has_value(a.cell) and b.question.has_value(b.cell)):
            continue
        if a.question.run is not b.question.run:
            require_paired(pair, split)
        difference = difference_of(a, b, len(set(keys)), from_draws=True)
        if not isnan(difference.p):
            tested[place] = a, b, difference

    p_values = {keys[place]: difference.p for place, (_, _, difference) in tested.items()}
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    count = len(p_values)
    family = f"{count:,} planned comparisons" if count > 1 else "one planned comparison"
    return [
        Comparison.of(*tested[place], adjusted[key], family) if place in tested else None
        for place, key in enumerate(keys)
    ]


def suite_pairs(run: Run) -> tuple[list[tuple[Cell, Cell]], list[str]]:
    """The planned pairs of a `run`'s suite that it has, and why it lacks each of the others."""
    pairs, lacking = [], []
    for a, b in run.suite.planned:
        try:
            pairs.append((run.cell(a), run.cell(b)))
        except InputError as error:  # it may be a model that is still to be added
            lacking.append(f"{a} against {b} was not tested. {error}")
    return pairs, lacking


def within_run(run: Run, pairs: Sequence[tuple[Cell, Cell]]) -> list[tuple[Entrant, Entrant]]:
    """Some `pairs` of a `run`'s cells, as `compare_pairs` takes them."""
    return [(Entrant(run, a), Entrant(run, b)) for a, b in pairs]
