"""What a run would do, without doing it."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from icdbench.runner.grid import final_steps, plan_jobs
from icdbench.runner.session import Session
from icdbench.runner.step import Step

IDLE_MEGABYTES = 300  # of a process with the libraries loaded


@dataclass(frozen=True)
class Forecast:
    """Rough figures. `steps` has a row for each kind of step."""

    folder: Path
    steps: pd.DataFrame
    seconds: float
    megabytes: float


def forecast(session: Session) -> Forecast:
    executor, jobs = session.executor, plan_jobs(session)
    for job in jobs:
        if not executor.missing(job.search_steps):
            job.choose(executor.result)
    targets = [*(step for job in jobs for step in job.search_steps), *final_steps(jobs)]
    missing = executor.missing(targets)

    everything: dict[str, Step] = {}
    chain: dict[str, float] = {}

    def visit(step: Step) -> float:
        if step.key not in chain:
            longest = max(map(visit, step.needs.values()), default=0.0)
            chain[step.key] = longest + step.cost.seconds * (step.key in missing)
            everything[step.key] = step
        return chain[step.key]

    longest_chain = max(map(visit, targets))
    rows = pd.DataFrame(
        (step.name, key not in missing, *(step.cost if key in missing else (0.0, 0.0)))
        for key, step in everything.items()
    ).set_axis(["step", "cached", "seconds", "megabytes"], axis=1)
    steps = rows.groupby("step", sort=False).agg(
        count=("cached", "size"),
        cached=("cached", "sum"),
        seconds=("seconds", "sum"),
        megabytes=("megabytes", "max"),
    )
    slots = executor.workers.slots
    seconds = max(longest_chain, rows["seconds"].sum() / slots)
    megabytes = rows["megabytes"].nlargest(slots).sum() + IDLE_MEGABYTES * (slots + 1)
    return Forecast(session.folder, steps.reset_index(), seconds, megabytes)
