"""The 2021 paper's Table 3 and training bootstrap beside this run's."""

from collections.abc import Iterator
from math import nan
from typing import Any

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import cells_of, estimate, evaluations
from icdbench.report.numbers import with_interval
from icdbench.report.published.values import published_results
from icdbench.report.wording import heading, split_title
from icdbench.runs.records import CELL_COLUMNS, Cell
from icdbench.runs.run import Run

_METRICS = ("auroc", "auprc")
_SIDES = {"published": "Published", "obtained": "This run"}


def build(run: Run) -> Table:
    models = {cell.embedding: cell for cell in cells_of(run) if cell.classifier == "logreg"}
    data = pd.DataFrame([*_test_sets(run, models), *_bootstrap(run, models)])
    if data.empty:
        raise Missing("The run has none of the paper's models and codes.")

    rows: list[Row] = []
    for (model, code), values in data.groupby(["model", "code"], sort=False):
        by_metric = values.set_index("metric").to_dict("index")
        entries = (
            with_interval(of[side], of.get(f"{side}_low", nan), of.get(f"{side}_high", nan), 4)
            for of in (by_metric[metric] for metric in _METRICS)
            for side in _SIDES
        )
        rows.append([model, code, *entries])
    columns = [Column("Model"), Column("Code")]
    columns += [Column(side, heading(metric)) for metric in _METRICS for side in _SIDES.values()]
    caption = (
        "Values published by Zhan et al. (2021), whose models were trained on private notes: they "
        "can be compared with this run's in kind, but not reproduced. A training bootstrap shows "
        "the mean and the 2.5th and 97.5th percentiles over refits, which measure stability and "
        "are not a test-set interval."
    )
    return Table("Published values beside this run's", caption, columns, rows, data, blocks=True)


def _test_sets(run: Run, models: dict[str, Cell]) -> Iterator[dict[str, Any]]:
    theirs = published_results("zhan2021")
    for embedding, of_model in theirs.groupby("embedding", sort=False):
        for cohort, split in evaluations(run) if embedding in models else ():
            if split not in (run.headline_split, "transfer"):
                continue
            cell = models[embedding]._replace(cohort=cohort)
            whole = "cohort2" if cohort == run.cohorts[-1] else cohort
            source = "mimic3" if split == "transfer" else whole
            wanted = of_model[(of_model.cohort == source) & of_model.code.isin(run.labels)]
            title = f"{run.title(models[embedding])}\n{split_title(run, cohort, split)}"
            for row in wanted.to_dict("records"):
                for metric in _METRICS:
                    yield {
                        "model": title,
                        "code": row["code"],
                        "metric": metric,
                        "published": row[metric],
                        "obtained": estimate(run, cell, metric, row["code"], split).value,
                    }


def _bootstrap(run: Run, models: dict[str, Cell]) -> Iterator[dict[str, Any]]:
    refits = run.results[run.results["resample"] != ""]
    ours = dict(iter(refits.groupby([*CELL_COLUMNS[1:], "label", "metric"])["value"]))
    for row in published_results("zhan2021_bootstrap").to_dict("records"):
        cell = models.get(row["embedding"])
        values = ours.get((*cell[1:], row["code"], row["metric"])) if cell else None
        if cell and values is not None:
            yield {
                "model": f"{run.title(cell)}\nTraining bootstrap",
                "code": row["code"],
                "metric": row["metric"],
                "published": row["mean"],
                "published_low": row["low"],
                "published_high": row["high"],
                "obtained": values.mean(),
                "obtained_low": values.quantile(0.025),
                "obtained_high": values.quantile(0.975),
            }
