"""The stored values of a lineup, as tidy rows, and how they are printed."""

from math import isnan, nan
from typing import Any

import pandas as pd

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Entry, Missing
from icdbench.report.lookup import Estimate, estimate, seed_sd
from icdbench.report.numbers import with_error, with_interval
from icdbench.report.own.lineup import Lineup, Scored, find_label
from icdbench.report.own.options import MetricChoices
from icdbench.report.wording import heading
from icdbench.runs.records import CELL_COLUMNS, Cell
from icdbench.runs.run import Run


def chosen_metrics(choices: MetricChoices, default: list[str]) -> dict[str, str]:
    """Each metric of the `choices`, or else of the `default`, with its heading."""
    metrics = choices.metrics or dict.fromkeys(default, "")
    return {name: title or heading(name) for name, title in metrics.items()}


def stored_values(lineup: Lineup, metrics: list[str], label_name: str | None) -> pd.DataFrame:
    """A row for each split, model and metric, indexed by the places of the first two and its name.

    Raises
    ------
    Missing
        If no run has a value of one of the `metrics`.
    """
    records = {}
    for place, part in enumerate(lineup.scored):
        run, label = part.run, find_label(part, label_name)
        for row, cell in lineup.present(place).items():
            for metric in metrics:
                record: dict[str, Any] = {"run": part.title, "model": lineup.models[row].title}
                record |= origin(run, cell, part.split) | {"label": label, "metric": metric}
                record |= _estimate(part, cell, metric, label)._asdict()
                record["sd"] = seed_sd(run, cell, metric, label, part.split)
                records[place, row, metric] = record
    values = pd.DataFrame(list(records.values()), index=pd.MultiIndex.from_tuples(records))
    for metric in metrics:
        if values["value"][values["metric"] == metric].isna().all():
            raise Missing(f"None of the models has a value of {metric} there.")
    return values


def origin(run: Run, cell: Cell, split: str) -> dict[str, Any]:
    """The columns that say where a row's numbers come from. A CSV file has no caption to."""
    return {
        "dataset": run.manifest.dataset,
        "protocol": run.suite.protocol,
        "synthetic": run.manifest.synthetic,
        "quick": run.suite.quick,
        **cell._asdict(),
        "seeds": len(run.seeds(cell)),
        "split": split,
    }


def _estimate(part: Scored, cell: Cell, metric: str, label: str) -> Estimate:
    """A validation set beside a test set has values, but no intervals."""
    found = estimate(part.run, cell, metric, label, part.split)
    if not isnan(found.value):
        return found
    rows = part.run.main_results(metric, part.split)
    rows = rows[(rows[CELL_COLUMNS] == list(cell)).all(axis=1) & (rows["label"] == label)]
    return Estimate(float(rows["value"].mean()))


def scale(choices: MetricChoices, metric: str) -> int:
    """100 where percentages were asked for, and the `metric` is a share."""
    return 100 if choices.percent and METRICS[metric].bounds[1] == 1 else 1


def printed(
    choices: MetricChoices, metric: str, found: Estimate, spread: str, sd: float = nan
) -> Entry:
    """A value with its `spread`: "sd", "interval" or "none"."""
    factor = scale(choices, metric)
    digits = choices.digits if choices.digits is not None else 3 if factor == 1 else 1
    value, low, high = (factor * number for number in found)
    if spread == "interval":
        return with_interval(value, low, high, digits)
    return with_error(value, factor * sd if spread == "sd" else nan, digits)


def label_phrase(lineup: Lineup, name: str | None) -> str:
    """Follows a metric's name: " for label I50", or nothing."""
    return "" if name is None else f" for label {find_label(lineup.scored[0], name)}"
