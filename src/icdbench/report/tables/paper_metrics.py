"""The 2019 paper's seven metrics for one aggregation (its Tables 4 and 5)."""

from icdbench.evaluation.catalogue import METRICS
from icdbench.report import grid
from icdbench.report.artefacts import Column, Entry, Row, Table
from icdbench.report.lookup import PAPER_METRICS, cells_of, fold_means
from icdbench.report.numbers import with_error
from icdbench.report.wording import merging_note, scored_on, sentences
from icdbench.runs.records import CV, Cell
from icdbench.runs.run import Run


def build(run: Run, aggregation: str) -> Table:
    cells = cells_of(run, aggregation)
    means = fold_means(run, cells, PAPER_METRICS)
    found = means.to_dict("index")

    def entry(cell: Cell, metric: str) -> Entry:
        return with_error(*found[(*cell, metric)].values())

    rows: list[Row] = [
        [title, *row]
        for title, block in grid.by_embedding(run, cells).items()
        for row in grid.block_rows(run, block, PAPER_METRICS, entry, tested=True)
    ]
    columns = [Column("Data model", wrap=16), Column("Classifier", wrap=20)]
    columns += [
        Column(METRICS[metric].title.removeprefix("paper "), "Performance scores")
        for metric in PAPER_METRICS
    ]
    caption = sentences(
        merging_note(run, aggregation),
        "Scores are of 0/1 predictions, by document"
        + (", with a twentieth, empty label" if run.suite.empty_column else "")
        + f", {scored_on(run)}"
        + (" (± standard error)." if run.headline_split == CV else "."),
        "They are not the usual metrics of these names. Bold: the best of a block; lower is better "
        "for CE and LRL.",
        grid.legend(run, cells, PAPER_METRICS),
    )
    title = f"The paper's metrics, {aggregation} aggregation"
    return Table(title, caption, columns, rows, means.reset_index(), blocks=True)
