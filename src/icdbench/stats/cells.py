"""Naming and picking the cells of a run."""

from icdbench.errors import InputError, unknown
from icdbench.runs.records import Cell
from icdbench.runs.run import Run


def find_cell(run: Run, text: str) -> Cell:
    """The model that a name such as ``logreg`` or ``fuzzy/term-weighting/logreg`` stands for.

    Any parts of ``cohort/aggregation/embedding/classifier`` will do, in that order. Without a
    cohort, the largest is meant.

    Raises
    ------
    InputError
        If the name fits no model, or several.
    """
    found = [cell for cell in run.cells if _is_named(cell, text)]
    if not found:
        if any(_is_named(cell, text) for cell in run.failed):
            raise InputError(f"The model '{text}' failed in this run. See private/errors.log.")
        raise unknown("model", text, _short_names(run.distinct))
    cohort = max((cell.cohort for cell in found), key=run.cohorts.index)
    found = run.without_repeats(cell for cell in found if cell.cohort == cohort)
    if len(found) > 1:
        choices = ", ".join(cell.name.removeprefix(f"{cohort}/") for cell in found)
        raise InputError(f"'{text}' fits {len(found)} models. Choose from: {choices}.")
    return found[0]


def whole_cohort(run: Run) -> list[Cell]:
    """The distinct models of the largest cohort."""
    return [cell for cell in run.distinct if cell.cohort == run.cohorts[-1]]


def titles(run: Run, cells: list[Cell]) -> list[str]:
    """Names for readers, lengthened where they would not tell these cells apart."""
    names = [run.title(cell) for cell in cells]
    if len({cell.cohort for cell in cells}) > 1:
        names = [f"{name} on {cell.cohort}" for name, cell in zip(names, cells, strict=True)]
    return names if len(set(names)) == len(set(cells)) else [cell.name for cell in cells]


def _is_named(cell: Cell, text: str) -> bool:
    # A plug-in's own name may hold slashes, so the cell is split just as the text is.
    parts = iter(cell.name.split("/"))
    return all(part in parts for part in text.split("/"))


def _short_names(cells: list[Cell]) -> list[str]:
    """Full names, less the leading parts that all share."""
    shared = next((i for i in range(3) if len({cell[i] for cell in cells}) > 1), 3)
    return ["/".join(cell[shared:]) for cell in cells]
