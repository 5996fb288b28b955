"""Names for readers that tell some of a run's cells apart."""

from icdbench.runs.records import Cell
from icdbench.runs.run import Run


def titles(run: Run, cells: list[Cell]) -> list[str]:
    """Names for readers, lengthened where they would not tell these cells apart."""
    names = [run.title(cell) for cell in cells]
    if len({cell.cohort for cell in cells}) > 1:
        names = [f"{name} on {cell.cohort}" for name, cell in zip(names, cells, strict=True)]
    return names if len(set(names)) == len(set(cells)) else [cell.name for cell in cells]
