"""Prevalence, AUROC and AUPRC by model and code, in each cohort and in transfer (2021, Table 3)."""

from itertools import product

import pandas as pd

from icdbench.report.artefacts import Column, Row, Table
from icdbench.report.label_choice import listed_labels, listing_note
from icdbench.report.lookup import cells_of, estimate, evaluations, has_transfer, prevalence
from icdbench.report.numbers import embolden_best, number, percent
from icdbench.report.wording import (
    heading,
    scored_on,
    sentences,
    split_title,
    transfer_withheld_note,
)
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

_METRICS = ("auroc", "auprc")


def build(run: Run) -> Table:
    columns = [Column("Method", wrap=20), Column("Code")]
    for cohort, split in evaluations(run):
        group = split_title(run, cohort, split)
        columns += [Column(title, group) for title in ("Prevalence", *map(heading, _METRICS))]

    labels, shown = listed_labels(run), evaluations(run)
    rows: list[Row] = []
    records = []
    for model in cells_of(run):
        entries: dict[str, Row] = {label: [] for label in labels}
        for label, (cohort, split) in product(run.labels, shown):
            cell = model._replace(cohort=cohort)
            share = prevalence(run, cohort, split, label)
            values = [estimate(run, cell, metric, label, split).value for metric in _METRICS]
            records.append((*cell, split, label, share, *values))
            if label in entries:
                entries[label] += [percent(share, 2), *(number(value, 4) for value in values)]
        rows += [[run.title(model), label, *entries[label]] for label in labels]
    for start in range(len(labels)):
        for index, column in enumerate(columns[2:], start=2):
            if column.title != "Prevalence":
                embolden_best(rows[start :: len(labels)], index)

    names = [*Cell._fields, "split", "label", "prevalence", *_METRICS]
    caption = sentences(
        f"Each cohort's results {scored_on(run)}.",
        "Transfer applies the whole cohort's models with no refit." if has_transfer(run) else "",
        "Bold: the best for each code in each column. A dash is undefined, as for a code with no "
        "positive document.",
        listing_note(run, len(labels)),
        transfer_withheld_note(run),
    )
    data = pd.DataFrame(records, columns=names)
    return Table("Results by cohort and code", caption, columns, rows, data, blocks=True)
