"""Which of a run's models scores the new notes, and with what settings."""

import json
from statistics import mode

from icdbench.errors import InputError
from icdbench.methods.loading import Method, MethodLoader
from icdbench.pipeline.suite_methods import Model, definitions_of, methods_of
from icdbench.registry import TEXT
from icdbench.runs.records import CV, OUTSIDE, Cell
from icdbench.runs.run import Run
from icdbench.suites.resolve import vary
from icdbench.suites.schema import Suite

RECOMMENDED = "recommended"


def choose_cell(run: Run, suite: Suite, loader: MethodLoader, name: str | None) -> Cell:
    """The named model; by default the recommended one if the run has it, or else its best.

    The recommended model needs no search, so it is on offer even where the run did not score it.
    """
    away_from_test = CV if run.headline_split == CV else "validation"
    ranked = run.ranked(split=away_from_test)
    recommended = [cell for cell in ranked if cell.classifier == RECOMMENDED]
    unscored = Cell(run.cohorts[-1], "naive", TEXT, RECOMMENDED)
    if name is None:
        storable = (cell for cell in recommended + ranked if _can_be_stored(suite, loader, cell))
        return next(storable, unscored)

    cell = unscored if name == RECOMMENDED and not recommended else run.cell(name)
    if cell.embedding != OUTSIDE and all(m.can_be_saved for m in _methods(suite, loader, cell)):
        return cell
    names = ["/".join(other[1:]) for other in run.models if _can_be_stored(suite, loader, other)]
    raise InputError(
        f"'{name}' cannot be stored, as not all of its parts have save_state(). "
        f"Choose from: {', '.join(names if recommended else [*names, RECOMMENDED])}."
    )


def chosen_suite(run: Run, suite: Suite, cell: Cell) -> Suite:
    """The suite with the searched values of the run's largest fit, or else of most folds."""
    chosen = run.records[cell].chosen if cell in run.records else {}
    votes = [chosen["test"]] if "test" in chosen else list(chosen.values()) or [{}]
    first = {key: options[0] for key, options in suite.search.grid.items()}
    return vary(suite, first | json.loads(mode(map(json.dumps, votes))))


def require_as_in_run(run: Run, suite: Suite, loader: MethodLoader, cell: Cell) -> None:
    """Refuse a model whose code or files are no longer those that the run measured."""
    recorded = run.records[cell].definitions if cell in run.records else {}
    for name, definition in definitions_of(suite, loader, Model(*cell[1:])).items():
        if recorded.get(name, definition) != definition:
            raise InputError(
                f"The code or files of {name} have changed since the run. Repeat `icdbench run` "
                "with this model, or restore them."
            )


def _methods(suite: Suite, loader: MethodLoader, cell: Cell) -> list[Method]:
    return methods_of(suite, loader, Model(*cell[1:]))


def _can_be_stored(suite: Suite, loader: MethodLoader, cell: Cell) -> bool:
    try:
        return cell.embedding != OUTSIDE and all(
            method.can_be_saved for method in _methods(suite, loader, cell)
        )
    except InputError:  # a plug-in that is no longer at hand
        return False
