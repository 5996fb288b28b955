"""Reproducing a run from its manifest, with no cache."""

from dataclasses import dataclass, replace

import pandas as pd

from icdbench.commands.arguments import Data, PathLike, Places
from icdbench.commands.cells import plan_cells, run_cells
from icdbench.commands.load import RunLike, load
from icdbench.commands.reopening import changed_inputs, stored_loader, stored_places, stored_suite
from icdbench.commands.session import open_cache, open_session
from icdbench.engine.cache import Cache
from icdbench.engine.scratch import scratch_folder
from icdbench.errors import InputError
from icdbench.evaluation.listing import Listing
from icdbench.methods.loading import OBJECT
from icdbench.registry import KINDS
from icdbench.runs.opening import examine
from icdbench.runs.records import CELL_COLUMNS, OUTSIDE, Cell
from icdbench.runs.rescoring import format_1_cells, rescore
from icdbench.runs.rows import TOLERANCE, with_numbers
from icdbench.runs.run import Run
from icdbench.suites.schema import Suite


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
        The rows of the CSV files that differ, with `stored` and `repeated` values.
    checked : int
        How many numbers were compared.
    skipped : list of Cell
        The models that cannot be repeated: those trained elsewhere, or given as Python objects.
    restored : list of str
        The shareable files that had been edited. They were restored before the comparison.
    """

    inputs: list[str]
    packages: dict[str, tuple[str | None, str | None]]
    numbers: pd.DataFrame
    checked: int
    skipped: list[Cell]
    restored: list[str]

    @property
    def reproduced(self) -> bool:
        """Whether the run was unedited, and its inputs and numbers are the same."""
        return not self.inputs and not self.restored and self.numbers.empty


def verify(
    run: RunLike = None,
    data: Data | None = None,
    *,
    transfer: Data | None = None,
    vectors: PathLike | None = None,
    cache: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Verification:
    """Repeat a run from its manifest with nothing cached, and say what differs.

    Parameters
    ----------
    run : Run or path, optional
        By default, the latest.
    data, transfer, vectors : optional
        The run's own, if they have moved.
    cache : path, optional
        The repeat is made in a temporary folder inside it. By default, the run's.
    jobs, scheduler : optional
        As for `icdbench.run`.
    """
    run = load(run)
    suite, loader = stored_suite(run), stored_loader(run)
    cells = [cell for cell in run.cells if _can_be_repeated(suite, cell)]
    if not cells:
        raise InputError(
            "This run's models were added as scores or given as Python objects, so none can be "
            "repeated from the manifest. Run them again with another --out and --cache."
        )
    if (
        run.manifest.labels_withheld
        and suite.labels.scheme == "prefixes"
        and not run.private.exists()
    ):
        raise InputError("This shared copy leaves out some of the run's labels. Use the whole run.")
    suite = suite.model_copy(update={"classifiers": [cell.classifier for cell in cells]})
    places = stored_places(run, Places.of(data, transfer, vectors, cache=cache))
    with scratch_folder(open_cache(places).scratch) as scratch:
        places, empty = replace(places, out=scratch / "run"), Cache(scratch / "cache").create()
        with open_session(suite, loader, places, empty, jobs, scheduler) as session:
            session.tell_what_was_read()
            run_cells(session, plan_cells(session, cells))
            inputs = changed_inputs(run, session)
        repeat = Run(session.folder)
        # A model that was stored in format 1 is compared with a repeat that is scored as it was.
        contents, earlier = examine(repeat.path).contents, format_1_cells(run.results)
        text = rescore(repeat.path, contents, earlier, Listing.of_format_1()).rows
    rows = {table: with_numbers(part) for table, part in text.items()}
    numbers = [
        _numbers(run.results, run.intervals, run.seed_results, cells),
        _numbers(rows["results"], rows["intervals"], rows["seeds"], cells),
    ]
    both = pd.concat(numbers, axis=1, keys=["stored", "repeated"])
    if not run.private.exists():  # a shared copy lacks the rows of rare labels
        both = both.loc[numbers[0].index]
    apart = (both["stored"] - both["repeated"]).abs() > TOLERANCE
    differing = both[apart | (both["stored"].isna() != both["repeated"].isna())]
    packages: dict[str, tuple[str | None, str | None]] = {}
    for cell in cells:
        old, new = run.packages(cell), repeat.manifest.packages
        packages |= {n: (old.get(n), new.get(n)) for n in old | new if old.get(n) != new.get(n)}
    skipped = [cell for cell in run.cells if cell not in cells]
    return Verification(inputs, packages, differing.reset_index(), len(both), skipped, run.restored)


def _can_be_repeated(suite: Suite, cell: Cell) -> bool:
    if cell.embedding == OUTSIDE:
        return False
    uses = [str(suite.component(kind, getattr(cell, kind)).use) for kind in KINDS]
    return not any(use.startswith(OBJECT) for use in uses)


def _numbers(
    results: pd.DataFrame, intervals: pd.DataFrame, seeds: pd.DataFrame, cells: list[Cell]
) -> pd.Series:
    tables = [results.drop(columns=["dataset", "protocol"])]
    for end in ("low", "high"):
        metric = intervals["metric"] + f" ({end})"
        tables.append(
            intervals.assign(metric=metric, value=intervals[end], variant="", resample="")
        )
    metric = seeds["metric"] + " (seed " + seeds["seed"].astype("str") + ")"
    tables.append(seeds.assign(metric=metric, variant="", resample=""))
    rows = pd.concat(tables, join="inner")
    rows = rows[pd.MultiIndex.from_frame(rows[CELL_COLUMNS]).isin(cells)]
    return rows.set_index([column for column in rows if column != "value"])["value"]
