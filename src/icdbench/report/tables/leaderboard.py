"""Every model of the whole cohort, best first."""

from icdbench.evaluation.catalogue import MACRO_METRICS, METRICS
from icdbench.report import grid
from icdbench.report.artefacts import Column, Entry, Row, Table
from icdbench.report.headline import full_code_metrics, is_full_code
from icdbench.report.lookup import (
    estimate,
    estimates_of,
    evaluations,
    ranked_or_missing,
    seed_sd,
    seeded,
)
from icdbench.report.methods import coverage_note, macro_f1_note
from icdbench.report.numbers import (
    count,
    embolden_best,
    number,
    over_interval,
    with_interval,
    with_sd,
)
from icdbench.report.wording import heading, scored_on, sentences, split_title
from icdbench.runs.records import Cell
from icdbench.runs.run import Run


def build(run: Run) -> Table:
    cells, lead = ranked_or_missing(run), run.suite.stats.metric
    full_code = is_full_code(run)
    metrics = list(dict.fromkeys([lead, *MACRO_METRICS, "f1_micro"]))
    if full_code:
        metrics = full_code_metrics(run)
    with_bounds = over_interval if full_code or seeded(run, cells) else with_interval

    def entry(cell: Cell, metric: str) -> Entry:
        found, sd = estimate(run, cell, metric), seed_sd(run, cell, metric)
        shown = with_bounds(*found) if full_code or metric == lead else number(found.value)
        return with_sd(shown, sd)

    block = {cell: run.title(cell) for cell in cells}
    values = [entry(cell, lead).value for cell in cells]
    rows: list[Row] = [
        [count(values.index(value) + 1), *row]  # ties share a rank
        for value, row in zip(
            values, grid.block_rows(run, block, metrics, entry, True), strict=True
        )
    ]
    columns = [Column("Rank"), Column("Model", wrap=50), *(Column(heading(m)) for m in metrics)]
    if full_code:
        columns = [Column("Rank"), Column("Model", wrap=20), *grid.metric_columns(metrics)]
    splits = [split for cohort, split in evaluations(run) if cohort == cells[0].cohort]
    for split in splits[1:]:
        columns.append(Column(heading(lead), split_title(run, cells[0].cohort, split)))
        for cell, row in zip(cells, rows, strict=True):
            shown = with_bounds(*estimate(run, cell, lead, split=split))
            row.append(with_sd(shown, seed_sd(run, cell, lead, split=split)))
        embolden_best(rows, len(columns) - 1, METRICS[lead].higher_is_better)
    by = f"Models by {METRICS[lead].title} {scored_on(run)}"
    caption = sentences(
        f"{by}. Each value has its 95% bootstrap interval."
        if full_code
        else f"{by}, with its 95% bootstrap interval.",
        "Bold: the best.",
        sentences(coverage_note(run, metrics), macro_f1_note(metrics)) if full_code else "",
        grid.legend(run, cells, metrics, with_sd=True),
    )
    return Table("Leaderboard", caption, columns, rows, estimates_of(run, cells, metrics, splits))
