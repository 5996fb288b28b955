"""The best model's results on each label. The CSV file has every model's."""

from icdbench.codes.groups import GROUPS
from icdbench.report.artefacts import Column, Row, Table
from icdbench.report.label_choice import (
    descriptions,
    listed_labels,
    listing_note,
    short_title,
)
from icdbench.report.lookup import (
    cohort_counts,
    estimate,
    estimates_of,
    has_label_intervals,
    ranked_or_missing,
)
from icdbench.report.numbers import count, with_interval
from icdbench.report.wording import heading, scored_on, sentences
from icdbench.runs.run import Run

_METRICS = ["auroc", "auprc", "f1", "precision", "recall"]


def build(run: Run) -> Table:
    cells = ranked_or_missing(run)
    best = cells[0]
    positives = cohort_counts(run, best.cohort, run.headline_split)["labels"]
    grouped = run.suite.labels.scheme == "groups"
    titled = not grouped and bool(descriptions(run)["title"].any())
    intervals = has_label_intervals(run)
    rows: list[Row] = []
    for label in listed_labels(run):
        name = f"{label}: {GROUPS[label].title}" if grouped else label
        if titled and short_title(run, label):
            name += f": {short_title(run, label)}"
        estimates = [estimate(run, best, metric, label) for metric in _METRICS]
        entries = [with_interval(*found, digits=2 if intervals else 3) for found in estimates]
        rows.append([name, count(positives[label]), *entries])
    columns = [Column("Label", wrap=60 if titled else 50), Column("Positives")]
    columns += [Column(heading(metric)) for metric in _METRICS]
    caption = sentences(
        f"{run.title(best)}, the model that ranks first, {scored_on(run)}"
        + (", with 95% bootstrap intervals." if intervals else "."),
        "A dash is undefined, as for a label with no positive document.",
        listing_note(run, len(rows)),
    )
    data = estimates_of(run, cells, _METRICS)
    if titled:
        data = data.join(descriptions(run)[["title", "chapter"]], on="label")
    return Table("Results by label", caption, columns, rows, data)
