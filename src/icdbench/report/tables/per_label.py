"""The best model's results on each label. The CSV file has every model's."""

from icdbench.codes.groups import GROUPS
from icdbench.report.artefacts import Column, Row, Table
from icdbench.report.lookup import cohort_counts, estimate, estimates_of, ranked_or_missing
from icdbench.report.numbers import count, with_interval
from icdbench.report.wording import heading, scored_on
from icdbench.runs.run import Run

_METRICS = ["auroc", "auprc", "f1", "precision", "recall"]


def build(run: Run) -> Table:
    cells = ranked_or_missing(run)
    best = cells[0]
    positives = cohort_counts(run, best.cohort, run.headline_split)["labels"]
    grouped = run.suite.labels.scheme == "groups"
    rows: list[Row] = [
        [
            f"{label}: {GROUPS[label].title}" if grouped else label,
            count(positives[label]),
            *(with_interval(*estimate(run, best, metric, label), digits=2) for metric in _METRICS),
        ]
        for label in run.labels
    ]
    columns = [Column("Label", wrap=50), Column("Positives")]
    columns += [Column(heading(metric)) for metric in _METRICS]
    caption = (
        f"{run.title(best)}, the model that ranks first, {scored_on(run)}, with 95% bootstrap "
        "intervals. A dash is undefined, as for a label with no positive document."
    )
    return Table("Results by label", caption, columns, rows, estimates_of(run, cells, _METRICS))
