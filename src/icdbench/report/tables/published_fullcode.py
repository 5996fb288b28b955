"""This run's models beside the published results of the same standard task."""

import pandas as pd

from icdbench.evaluation.catalogue import METRICS
from icdbench.report.artefacts import Column, Row, Table
from icdbench.report.grid import metric_columns
from icdbench.report.lookup import estimate, ranked_or_missing
from icdbench.report.methods import macro_f1_note, threshold_summary
from icdbench.report.numbers import number, over_interval
from icdbench.report.published.full_code import SOURCES, TASK_REMARKS, comparable_results
from icdbench.report.wording import sentences
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    theirs = comparable_results(run)
    task = theirs["task"].iloc[0]
    metrics = [name for name in theirs.columns if name in METRICS]

    rows: list[Row] = []
    records = []
    for cell in ranked_or_missing(run):
        estimates = {metric: estimate(run, cell, metric) for metric in metrics}
        entries = [over_interval(*found) for found in estimates.values()]
        rows.append(["This run", run.title(cell), *entries])
        about = {"published": False, "source": "this run", "model": cell.name}
        records += [about | {"metric": name} | e._asdict() for name, e in estimates.items()]
    for result in theirs.to_dict("records"):
        source = SOURCES[result["source"]].name
        entries = [number(result[metric]) for metric in metrics]
        rows.append([f"Published:\n{source}", result["model"], *entries])
        about = {"published": True, "source": source, "model": result["model"]}
        records += [about | {"metric": name, "value": result[name]} for name in metrics]

    columns = [Column("Source", wrap=18), Column("Model", wrap=28), *metric_columns(metrics)]
    cited = [SOURCES[key] for key in theirs["source"].unique()]
    caption = sentences(
        f"The test set of {task}. This run's values have their 95% bootstrap intervals. "
        "Published values are copied, not reproduced, and a dash marks one that is not available.",
        threshold_summary(run),
        *(f"{source.name} {source.remark}" for source in cited),
        TASK_REMARKS[task],
        macro_f1_note(metrics),
    )
    data = pd.DataFrame(records).dropna(subset="value").assign(task=task)
    return Table("Published results beside this run's", caption, columns, rows, data, blocks=True)
