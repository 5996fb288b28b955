"""The 2019 paper's Tables 4 and 5 beside this run's, cell by cell."""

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

    rows: list[Row] = []
    for key, values in data.groupby(CELL_COLUMNS, sort=False):
        titles = run.records[Cell(*key)].titles
        name = f"{titles['embedding']} + {titles['classifier']} ({titles['aggregation'].lower()})"
        values = values.set_index("metric").loc[PAPER_METRICS]
        for line, title in _LINES.items():
            sign = "+" if line == "difference" else ""
            rows.append([name, title, *(number(value, 4, sign) for value in values[line])])
    columns = [Column("Model"), Column("Value")]
    columns += [Column(metric.removeprefix("paper_").upper()) for metric in PAPER_METRICS]

    caption = (
        "Means published by Gangavarapu et al. (2019), this run's, and this run's less the "
        "published. A dash among the published values could not be read in the paper."
    )
    if comparable:
        title, caveat = "Replication", "Read it with the funnel and the deviations."
    else:
        title = "Published values beside this run's, not comparable"
        caveat = "This is not a full run on MIMIC-III's nursing notes."
    return Table(title, f"{caption} {caveat}", columns, rows, data, blocks=True)
