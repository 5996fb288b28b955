"""Takes a model that was added as scores out of a run."""

from icdbench.commands.load import RunLike, load
from icdbench.commands.report import refresh_report
from icdbench.errors import InputError, unknown
from icdbench.runs.folder import locked, remove_cell
from icdbench.runs.records import OUTSIDE
from icdbench.runs.run import Run


def remove(name: str, run: RunLike = None, *, with_report: bool = True) -> Run:
    """Take an added model out of every table and test of a run, and return the run.

    The run's copy of its scores is deleted. The files that they were read from are not touched.

    Parameters
    ----------
    name : str
        The name that it was added under.
    run : Run or path, optional
        By default, the latest.
    with_report : bool
        Also render the report again.
    """
    run = load(run)
    run.stored("documents.parquet")
    with locked(run.path):
        run = load(run)
        added = {cell.classifier: cell for cell in run.cells if cell.embedding == OUTSIDE}
        if not added:
            raise InputError(f"No model has been added to {run.path}, so none can be removed.")
        if name not in added:
            raise unknown("added model", str(name), added)
        remove_cell(run.path, added[name])
    updated = load(run)
    if with_report and updated.cells:
        refresh_report(updated)
    return updated
