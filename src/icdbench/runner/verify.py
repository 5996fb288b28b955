"""Reproducing a run from its manifest, with no cache."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from icdbench.runner.grid import run_grid
from icdbench.runner.revisit import changed_inputs, recall
from icdbench.runner.session import Request, open_session
from icdbench.runs.records import OUTSIDE
from icdbench.runs.run import Run

# Far above the digits that are stored, far below any that a table prints.
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Verification:
    """What differs between a run and its repeat.

    Attributes
    ----------
    inputs : list of str
        Files whose content differs.
    packages : dict
        Name → (the run's version, the installed one).
    numbers : pandas.DataFrame
        The rows of results.csv and intervals.csv that differ, with `stored` and `repeated` values.
    checked : int
        How many numbers were compared. Models trained elsewhere are not repeated.
    """

    inputs: list[str]
    packages: dict[str, tuple[str | None, str | None]]
    numbers: pd.DataFrame
    checked: int

    @property
    def reproduced(self) -> bool:
        return not self.inputs and self.numbers.empty


def verify_run(run: Run, given: Request) -> Verification:
    suite, request = recall(run, given)
    # A cluster's workers can see the run folder, and perhaps not the temporary one.
    beside = run.private if given.scheduler else None
    with tempfile.TemporaryDirectory(dir=beside) as scratch:
        request = replace(request, out=Path(scratch, "run"), cache=Path(scratch, "cache"))
        with open_session(suite, request) as session:
            run_grid(session, [cell for cell in run.cells if cell.embedding != OUTSIDE])
            inputs = changed_inputs(run, session)
        repeat = Run(session.folder)
        both = pd.concat([_numbers(run), _numbers(repeat)], axis=1, keys=["stored", "repeated"])
    apart = (both["stored"] - both["repeated"]).abs() > TOLERANCE
    differing = both[apart | (both["stored"].isna() != both["repeated"].isna())]
    old, new = run.manifest.packages, repeat.manifest.packages
    packages = {n: (old.get(n), new.get(n)) for n in old | new if old.get(n) != new.get(n)}
    return Verification(inputs, packages, differing.reset_index(), len(both))


def _numbers(run: Run) -> pd.Series:
    results = run.results.drop(columns=["dataset", "protocol"])
    ends = [
        run.intervals.assign(metric=run.intervals["metric"] + f" ({end})", value=run.intervals[end])
        for end in ("low", "high")
    ]
    rows = pd.concat([results, *(e.assign(variant="", resample="") for e in ends)], join="inner")
    rows = rows[rows["embedding"] != OUTSIDE]
    return rows.set_index([column for column in rows if column != "value"])["value"]
