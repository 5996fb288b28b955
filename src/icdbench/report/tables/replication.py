"""The 2019 paper's Tables 4 and 5 beside this run's, cell by cell."""

import pandas as pd

from icdbench.report.artefacts import Column, Missing, Row, Table
from icdbench.report.lookup import PAPER_METRICS, fold_means
from icdbench.report.numbers import number
from icdbench.report.published.values import on_papers_data, published_results
from icdbench.runs.records import CELL_COLUMNS, Cell
from icdbench.runs.run import Run

_LINES = {"published": "Published", "obtained": "This run", "difference": "Difference"}


def build(run: Run) -> Table:
    theirs = published_results("gangavarapu2019")
    theirs = theirs.assign(cohort=run.cohorts[-1], metric="paper_" + theirs.metric)
    theirs = theirs.rename(columns={"mean": "published", "sem": "published_sem"})
    ours = fold_means(run, run.cells, PAPER_METRICS).reset_index()
    data = ours.rename(columns={"mean": "obtained", "sem": "obtained_sem"}).merge(theirs)
    if data.empty:
        raise Missing("The run has none of the paper's models.")
    comparable = on_papers_data(run) and not run.suite.quick
    data = data.assign(difference=data.obtained - data.published, comparable=comparable)

    shown = data if comparable else _papers_best(data)
    lines = [line for line in _LINES if comparable or line != "difference"]
    rows: list[Row] = []
    for key, values in shown.groupby(CELL_COLUMNS, sort=False):
        titles = run.records[Cell(*key)].titles
        name = f"{titles['embedding']} + {titles['classifier']} ({titles['aggregation'].lower()})"
        values = values.set_index("metric").loc[PAPER_METRICS]
        for line in lines:
            sign = "+" if line == "difference" else ""
            rows.append([name, _LINES[line], *(number(x, 4, sign) for x in values[line])])
    columns = [Column("Model"), Column("Value")]
    columns += [Column(metric.removeprefix("paper_").upper()) for metric in PAPER_METRICS]

    if comparable:
        title = "Replication"
        caption = (
            "Means published by Gangavarapu et al. (2019), this run's, and this run's less the "
            "published. A dash among the published values could not be read in the paper. Read it "
            "with the funnel and the deviations."
        )
    else:
        title = "Published values beside this run's, not comparable"
        caption = (
            "This is not a full run on MIMIC-III's nursing notes. So each aggregation shows only "
            "the model of this run that Gangavarapu et al. (2019) gave the highest AUROC; the "
            "table's CSV file has every model."
        )
    return Table(title, caption, columns, rows, data, blocks=True)


def _papers_best(data: pd.DataFrame) -> pd.DataFrame:
    """The rows of each aggregation's model with the highest published AUROC."""
    aurocs = data[data.metric == "paper_auroc"].sort_values("published", ascending=False)
    return data.merge(aurocs.drop_duplicates("aggregation")[CELL_COLUMNS])
