"""What a run would do, without doing it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from icdbench.commands.arguments import Data, Options, PathLike
from icdbench.commands.cells import final_steps, plan_cells
from icdbench.commands.session import Session, start_session
from icdbench.engine.step import Step

IDLE_MEGABYTES = 300  # of a process with the libraries loaded


@dataclass(frozen=True)
class Forecast:
    """Rough figures for a run.

    Attributes
    ----------
    folder : Path
        Where it would go.
    steps : pandas.DataFrame
        For each kind of ``step``: its ``count``, how many are ``cached``, and the ``seconds`` and
        ``megabytes`` of the rest.
    seconds, megabytes : float
        Of the whole run, on the workers given.
    """

    folder: Path
    steps: pd.DataFrame
    seconds: float
    megabytes: float


def dry_run(suite: PathLike, data: Data | None = None, **options: Unpack[Options]) -> Forecast:
    """Read the data, and forecast what `run` would do.

    Parameters
    ----------
    suite, data, **options
        As for `run`.
    """
    with start_session(suite, data, options) as session:
        return _forecast(session)


def _forecast(session: Session) -> Forecast:
    executor, cells = session.executor, plan_cells(session).cells
    for cell in cells:
        if not executor.missing(cell.search_steps):
            cell.choose(executor.result)
    targets = [step for cell in cells for step in cell.search_steps] + final_steps(cells)
    missing = executor.missing(targets)

    cores = executor.workers.cores
    rows = []
    chains: dict[str, float] = {}

    def chain(step: Step) -> float:
        """The seconds until a step would be done, given workers enough."""
        if step.key not in chains:
            before = max(map(chain, step.needs.values()), default=0.0)
            cached = step.key not in missing
            seconds, megabytes = (0.0, 0.0) if cached else (step.cost.seconds, step.cost.megabytes)
            rows.append((step.name, cached, seconds, megabytes))
            chains[step.key] = before + seconds / min(step.cost.threads, cores)
        return chains[step.key]

    longest_chain = max(map(chain, targets))
    table = pd.DataFrame(rows, columns=["step", "cached", "seconds", "megabytes"])
    steps = table.groupby("step", sort=False).agg(
        count=("cached", "size"),
        cached=("cached", "sum"),
        seconds=("seconds", "sum"),
        megabytes=("megabytes", "max"),
    )
    seconds = max(longest_chain, table["seconds"].sum() / cores)
    megabytes = table["megabytes"].nlargest(cores).sum() + IDLE_MEGABYTES * (cores + 1)
    return Forecast(session.folder, steps.reset_index(), seconds, megabytes)
