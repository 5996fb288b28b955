"""The short names by which users mean a run's cells."""

from icdbench.runs.records import Cell


def named(cells: list[Cell], name: str) -> list[Cell]:
    """The cells that have each part of `name`, in that order.

    Those that end in the name come before the others, so that a classifier which shares its name
    with an embedding can still be asked for.
    """
    ending_in_it = [cell for cell in cells if f"/{cell.name}".endswith(f"/{name}")]
    return ending_in_it or [cell for cell in cells if _has_parts(cell, name)]


def short_names(cells: list[Cell]) -> list[str]:
    """The cells' full names, less the leading parts that they all share."""
    shared = 0
    while shared < len(Cell._fields) - 1 and len({cell[shared] for cell in cells}) == 1:
        shared += 1
    return ["/".join(cell[shared:]) for cell in cells]


def _has_parts(cell: Cell, name: str) -> bool:
    # A plug-in's own name may hold slashes, so the cell is split just as the name is.
    remaining = iter(cell.name.split("/"))
    return all(part in remaining for part in name.split("/"))
