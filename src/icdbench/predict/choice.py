"""Which of a run's models scores the new notes, and with what settings."""

import json
from statistics import mode

from icdbench.errors import InputError
from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.predict.store import STORED
from icdbench.registry import KINDS, TEXT
from icdbench.runs.records import CELL_COLUMNS, CV, OUTSIDE, Cell
from icdbench.runs.run import Run
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

RECOMMENDED = "recommended"
_STORABLE = {f"{kind.__module__}:{kind.__name__}" for kind in STORED}


def choose_cell(run: Run, name: str | None) -> Cell:
    """The named model; by default the recommended one if the run has it, or else its best.

    The recommended model needs no search, so it is on offer even where the run did not score it.
    """
    usable = [cell for cell in run.models if _is_storable(run.suite, cell)]
    recommended = [cell for cell in usable if cell.classifier == RECOMMENDED]
    if name is None and usable:
        return max(recommended or usable, key=lambda cell: _merit(run, cell))
    if name is None or (name == RECOMMENDED and not recommended):
        cell = Cell(run.cohorts[-1], "naive", TEXT, RECOMMENDED)
    else:
        cell = run.cell(name)
    if not _is_storable(run.suite, cell):
        names = ["/".join(other[1:]) for other in usable] + [RECOMMENDED] * (not recommended)
        raise InputError(
            f"'{name}' cannot be stored. Only the recommended model can, or logreg on bow, tfidf "
            f"or term-weighting, after a built-in aggregation. Choose from: {', '.join(names)}."
        )
    return cell


def chosen_suite(run: Run, cell: Cell) -> Suite:
    """The suite with the searched values of the run's largest fit, or else of most folds."""
    chosen = run.records[cell].chosen if cell in run.records else {}
    votes = [chosen["test"]] if "test" in chosen else list(chosen.values()) or [{}]
    first = {key: options[0] for key, options in run.suite.search.grid.items()}
    return vary(run.suite, first | json.loads(mode(map(json.dumps, votes))))


def _is_storable(suite: Suite, cell: Cell) -> bool:
    names = {kind: getattr(cell, kind) for kind in KINDS}
    if cell.embedding == TEXT:
        del names["embedding"]
    return cell.embedding != OUTSIDE and all(
        suite.component(kind, name).use in _STORABLE for kind, name in names.items()
    )


def _merit(run: Run, cell: Cell) -> float:
    """The suite's metric, away from the test set; higher is better, and undefined is worst."""
    metric, split = run.suite.stats.metric, CV if run.headline_split == CV else "validation"
    values = run.intervals.set_index([*CELL_COLUMNS, "split", "label", "metric"])["value"]
    value = values.dropna().get((*cell, split, ALL, metric))
    if value is None:
        return float("-inf")
    return float(value if METRICS[metric].higher_is_better else -value)
