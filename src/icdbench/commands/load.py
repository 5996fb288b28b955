"""Opening a run."""

from icdbench.commands.arguments import PathLike, as_path
from icdbench.runs.run import Run, latest_run

RunLike = Run | PathLike | None


def load(path: RunLike = None) -> Run:
    """Open a run folder.

    Parameters
    ----------
    path : path or Run, optional
        By default, the latest run.
    """
    if isinstance(path, Run):
        return Run(path.path)
    return Run(latest_run() if path is None else as_path(path, "run"))
