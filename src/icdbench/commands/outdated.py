"""Stored cells whose names have come to mean something else.

Left alone, they would stand in the tables under the same title as the new results.
"""

from dataclasses import dataclass
from typing import Any

from icdbench.commands.reopening import stored_folders, stored_suite
from icdbench.commands.session import Session
from icdbench.errors import InputError
from icdbench.pipeline.suite_methods import Model, definitions_of
from icdbench.registry import KINDS, Kind, registered
from icdbench.runs.records import OUTSIDE, Cell, CellRecord
from icdbench.runs.run import Run
from icdbench.suites.schema import Suite

_WITHDRAWN = "a part of this model was redefined, and the rest is no longer at hand"


@dataclass(frozen=True)
class Outdated:
    """What a run has to do about its folder's outdated cells.

    Attributes
    ----------
    suite : Suite
        The run's, with the definitions that only those cells need.
    cells : list of Cell
        To compute again.
    withdrawn : list of CellRecord
        Failures, for those that cannot be.
    """

    suite: Suite
    cells: list[Cell]
    withdrawn: list[CellRecord]


def outdated_cells(session: Session, asked_for: list[Cell]) -> Outdated:
    """The outdated cells of the session's folder, besides those that are computed anyway."""
    try:
        run = Run(session.folder)
    except InputError:  # nothing is stored there yet
        return Outdated(session.suite, [], [])
    others = [cell for cell in run.cells if cell not in asked_for and cell.embedding != OUTSIDE]
    if not others:
        return Outdated(session.suite, [], [])
    old = stored_suite(run)
    suite = _with_tables_of(old, session.suite)
    session.loader.folders.extend(stored_folders(run.path))
    current: dict[str, str] = {}
    for model in dict.fromkeys(Model(*cell[1:]) for cell in asked_for):
        current |= definitions_of(suite, session.loader, model)

    cells, withdrawn = [], []
    for cell in others:
        record = run.records[cell]
        if cell.cohort not in session.task.partitions or not _differs(record, old, suite, current):
            continue
        try:
            definitions_of(suite, session.loader, Model(*cell[1:]))
            cells.append(cell)
        except InputError:
            changed = dict.fromkeys(record.definitions or KINDS, "unknown")
            update = {"key": "", "error": _WITHDRAWN, "definitions": changed}
            withdrawn.append(record.model_copy(update=update))
    return Outdated(suite, cells, withdrawn)


def _with_tables_of(old: Suite, suite: Suite) -> Suite:
    """`suite`, with the old definitions of the names that it does not know."""
    tables: dict[str, Any] = {}
    for kind in KINDS:
        own = {name: t for name, t in getattr(old, kind).items() if name not in registered(kind)}
        tables[kind] = own | getattr(suite, kind)
    return suite.model_copy(update=tables)


def _differs(record: CellRecord, old: Suite, suite: Suite, current: dict[str, str]) -> bool:
    if any(current.get(name, was) != was for name, was in record.definitions.items()):
        return True
    names: list[tuple[Any, str]] = [(kind, getattr(record.cell, kind)) for kind in KINDS]
    return any(_meaning(old, kind, name) != _meaning(suite, kind, name) for kind, name in names)


def _meaning(suite: Suite, kind: Kind, name: str) -> dict[str, Any]:
    return suite.component(kind, name).model_dump(mode="json", exclude={"title", "on"})
