"""Macro and micro AUROC, AUPRC and F1, with their intervals."""

from functools import partial

from icdbench.evaluation.catalogue import MACRO_METRICS
from icdbench.report import grid
from icdbench.report.artefacts import Column, Entry, Row, Table
from icdbench.report.lookup import cells_of, estimate, estimates_of, evaluations, seed_sd, seeded
from icdbench.report.numbers import over_interval, with_interval, with_sd
from icdbench.report.wording import (
    heading,
    merging_note,
    resampled,
    scored_on,
    sentences,
    split_title,
)
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

_METRICS = [*MACRO_METRICS, "auroc_micro", "auprc_micro", "f1_micro"]


def build(run: Run, aggregation: str | None = None) -> Table:
    """A block for each of an aggregation's embeddings; with none named, for each cohort."""
    cells = cells_of(run, aggregation)
    if aggregation is None:
        names = ["Scored on", "Model"]
        blocks = [
            (split_title(run, cohort, split), split, _on_cohort(run, cells, cohort))
            for cohort, split in evaluations(run)
        ]
    else:
        names = ["Data model", "Classifier"]
        by_embedding = grid.by_embedding(run, cells)
        blocks = [(title, run.headline_split, block) for title, block in by_embedding.items()]

    shown = [cell for *_, block in blocks for cell in block]
    with_bounds = over_interval if seeded(run, shown) else with_interval

    def entry(split: str, cell: Cell, metric: str) -> Entry:
        found = with_bounds(*estimate(run, cell, metric, split=split))
        return with_sd(found, seed_sd(run, cell, metric, split=split))

    rows: list[Row] = [
        [title, *row]
        for title, split, block in blocks
        for row in grid.block_rows(
            run, block, _METRICS, partial(entry, split), tested=split == run.headline_split
        )
    ]
    columns = [Column(names[0], wrap=16), Column(names[1], wrap=26)]
    columns += [Column(name, average) for average, name in (heading(m).split() for m in _METRICS)]
    several = len(blocks) > 1
    if not several:
        columns, rows = columns[1:], [row[1:] for row in rows]
    where = "" if several and aggregation is None else f" {scored_on(run)}"
    caption = sentences(
        merging_note(run, aggregation or ""),
        f"Metrics{where}, with 95% intervals from a bootstrap over {resampled(run)}"
        + (" and seeds." if seeded(run, shown) else "."),
        "Bold: the best of a block." if several else "Bold: the best.",
        grid.legend(run, shown, _METRICS, with_sd=True),
    )
    title = "The usual metrics" + (f", {aggregation} aggregation" if aggregation else "")
    data = estimates_of(run, shown, _METRICS, [split for _, split, _ in blocks])
    return Table(title, caption, columns, rows, data, blocks=several)


def _on_cohort(run: Run, cells: list[Cell], cohort: str) -> grid.Block:
    titles = {cell._replace(cohort=cohort): run.title(cell) for cell in cells}
    return {cell: title for cell, title in titles.items() if cell in run.cells}
