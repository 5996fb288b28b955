"""Finding a run's numbers: what several tables and figures ask for."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from math import nan
from typing import Any, NamedTuple

import pandas as pd

from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import ALL, METRICS
from icdbench.report.artefacts import Missing
from icdbench.runs.records import CELL_COLUMNS, CV, OUTSIDE, Cell, belongs
from icdbench.runs.run import Run
from icdbench.stats.comparison import Comparison

PAPER_METRICS = [name for name in METRICS if name.startswith("paper_")]
RUNS_AT_ONCE = 8  # a table may set several runs side by side
_PER_LABEL = [name for name, metric in METRICS.items() if metric.per_label]
_KEYS = [*CELL_COLUMNS, "split", "label", "metric"]


class Estimate(NamedTuple):
    """A value and its 95% interval; NaN where undefined."""

    value: float = nan
    low: float = nan
    high: float = nan


def estimate(run: Run, cell: Cell, metric: str, label: str = ALL, split: str = "") -> Estimate:
    """A metric on `split`, by default the run's headline split."""
    return _estimates(run).get((*cell, split or run.headline_split, label, metric), Estimate())


def seed_sd(run: Run, cell: Cell, metric: str, label: str = ALL, split: str = "") -> float:
    """The standard deviation of an `estimate` over a model's seeds; NaN if it has only one."""
    return _seed_sds(run).get((*cell, split or run.headline_split, label, metric), nan)


@lru_cache(maxsize=RUNS_AT_ONCE)
def _seed_sds(run: Run) -> dict[Any, float]:
    return run.seed_results.groupby(_KEYS)["value"].std().to_dict()


@lru_cache(maxsize=RUNS_AT_ONCE)
def _estimates(run: Run) -> dict[tuple[str, ...], Estimate]:
    rows = _all_estimates(run)
    keys = zip(*(rows[name].tolist() for name in _KEYS), strict=True)
    values = rows[list(Estimate._fields)].to_numpy().tolist()
    return {key: Estimate(*value) for key, value in zip(keys, values, strict=True)}


@lru_cache(maxsize=RUNS_AT_ONCE)
def _all_estimates(run: Run) -> pd.DataFrame:
    """The intervals and, where labels are too many to have any, each label's value."""
    if has_label_intervals(run):
        return run.intervals
    rows = run.results[run.results["metric"].isin(_PER_LABEL)]
    rows = rows[(rows["variant"] == "") & (rows["resample"] == "")]
    return pd.concat([run.intervals, rows[[*_KEYS, "value"]]], ignore_index=True)


def has_label_intervals(run: Run) -> bool:
    """Whether single labels have intervals."""
    return bool(run.whole.intervals["metric"].isin(_PER_LABEL).any())


def estimates_of(
    run: Run, cells: list[Cell], metrics: list[str], splits: list[str] | None = None
) -> pd.DataFrame:
    """The values and intervals behind a table, with ``sd`` over seeds if any model has several."""
    rows = _of_cells(_all_estimates(run), cells, metrics)
    rows = rows[rows.split.isin(splits or [run.headline_split])]
    if not seeded(run, cells):
        return rows
    keys = rows[_KEYS].itertuples(index=False, name=None)
    return rows.assign(sd=[_seed_sds(run).get(key, nan) for key in keys])


def seeded(run: Run, cells: Iterable[Cell]) -> list[Cell]:
    """Those of the `cells` that have several seeds."""
    return [cell for cell in cells if run.records[cell].seeds]


@lru_cache(maxsize=1)
def headline_results(run: Run) -> pd.DataFrame:
    """The main results on each fold, or on the held-out set."""
    rows = run.results
    scored = rows.split.isin([s for s in rows.split.unique() if belongs(s, run.headline_split)])
    return rows[scored & (rows.variant == "") & (rows["resample"] == "")]


def is_pooled(run: Run, metric: str) -> bool:
    """Whether a metric is of all folds' scores together, and not a mean over the folds."""
    return bool((run.main_results(metric)["split"] == CV).any())


def cells_of(run: Run, aggregation: str | None = None) -> list[Cell]:
    """The finished cells of the whole cohort: one aggregation's, or else the distinct ones."""
    cells = run.models
    if aggregation is not None:
        cells = [cell for cell in run.cells if cell.cohort == run.cohorts[-1]]
        if aggregation not in {cell.aggregation for cell in cells}:
            raise Missing(f"The run has no model with {aggregation} aggregation.")
        cells = [cell for cell in cells if cell.aggregation in (aggregation, OUTSIDE)]
    if not cells:
        raise Missing("No model finished.")
    return cells


def ranked_or_missing(run: Run) -> list[Cell]:
    """`Run.ranked`, for an artefact that cannot be made without a model."""
    return run.ranked(cells_of(run))


@lru_cache(maxsize=1)
def constant_cells(run: Run) -> set[Cell]:
    """Cells that, in each scored split, give every document the same labels."""
    rows = run.whole.main_results("predicted")
    scored = list(zip(rows.cohort.tolist(), rows.split.tolist(), strict=True))
    documents = {where: cohort_counts(run, *where)["documents"] for where in set(scored)}
    sizes = [documents[where] for where in scored]
    constant = ((rows.value == 0) | (rows.value == sizes)).groupby([rows[c] for c in CELL_COLUMNS])
    return {Cell(*cell) for cell, is_constant in constant.all().items() if is_constant}


def cohort_counts(run: Run, cohort: str, split: str = CV) -> dict[str, Any]:
    """`documents`, `patients` and `labels` of a cohort's split; for "cv", of all its folds."""
    if split == "transfer":
        return dict(run.summary["cohorts"][split])
    # Under cross-validation, each document of a fold is also trained on.
    return dict(run.summary["cohorts"][cohort]["splits"]["train" if split == CV else split])


def has_transfer(run: Run) -> bool:
    """Whether the run scored a second source."""
    return "transfer" in run.summary["cohorts"]


def evaluations(run: Run) -> list[tuple[str, str]]:
    """Each (cohort, split) that results are shown for: the headline ones first."""
    whole = run.cohorts[-1]
    shown = [(cohort, run.headline_split) for cohort in run.cohorts]
    if "test" in run.summary["cohorts"][whole]["splits"]:  # under CV, the source's own test set
        shown.append((whole, "test"))
    if has_transfer(run):
        shown.append((whole, "transfer"))
    return list(dict.fromkeys(shown))


def prevalence(run: Run, cohort: str, split: str, label: str) -> float:
    """The share of a split's documents that have `label`; NaN where that is withheld."""
    counts = cohort_counts(run, cohort, split)
    positives = counts["labels"][label]
    return nan if positives is None else float(positives / counts["documents"])


def transfer_labels(run: Run) -> list[str]:
    """The labels whose results on the transfer data may be shown."""
    positives = run.summary["cohorts"]["transfer"]["labels"]
    labels = [label for label in run.labels if positives[label] is not None]
    if not labels:
        raise Missing(f"Every label has under {SMALLEST_COUNT} patients in the transfer data.")
    return labels


def fold_means(run: Run, cells: list[Cell], metrics: list[str]) -> pd.DataFrame:
    """`mean` and `sem` over the folds, indexed by cell and metric."""
    rows = _of_cells(headline_results(run), cells, metrics)
    return rows.groupby([*CELL_COLUMNS, "metric"], sort=False)["value"].agg(["mean", "sem"])


def _of_cells(rows: pd.DataFrame, cells: list[Cell], metrics: list[str]) -> pd.DataFrame:
    rows = rows[rows.metric.isin(metrics)]
    return rows[pd.MultiIndex.from_frame(rows[CELL_COLUMNS]).isin(cells)]


def comparison_frame(comparisons: list[Comparison]) -> pd.DataFrame:
    """The data behind a table of tests."""
    return pd.DataFrame(
        asdict(c) | {"a": c.a.name, "b": c.b.name, "effect_size": c.effect_size}
        for c in comparisons
    )
