"""The short ranked table that ends a run."""

from textwrap import fill

from icdbench.cli.printing import print_table
from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import MACRO_METRICS, METRICS
from icdbench.registry import FLOOR
from icdbench.report.headline import full_code_metrics, is_full_code
from icdbench.report.lookup import estimate, evaluations
from icdbench.report.methods import coverage_note
from icdbench.report.numbers import decimal, with_interval
from icdbench.runs.places import has_private
from icdbench.runs.records import Cell
from icdbench.runs.run import Run

SHOWN = 10
SIDE_BY_SIDE, WIDTH = 3, 100  # models, and characters


def print_ranking(run: Run) -> None:
    """Print the top of `run`'s leaderboard, the baseline, and where the files are."""
    lead = run.suite.stats.metric
    metrics = full_code_metrics(run) if is_full_code(run) else [lead, *MACRO_METRICS]
    others = [] if is_full_code(run) else [metric for metric in MACRO_METRICS if metric != lead]
    splits = [split for cohort, split in evaluations(run) if cohort == run.cohorts[-1]]
    table, cells = [], []
    for row in run.leaderboard.to_dict("records"):
        if row["rank"] <= SHOWN or run.cell(row["name"]).classifier == FLOOR:
            interval = f"{decimal(row['low'], 4)} to {decimal(row['high'], 4)}"
            values = [decimal(row[metric], 4) for metric in others]
            table.append([row["rank"], row["title"], decimal(row[lead], 4), interval, *values])
            cells.append(run.cell(row["name"]))

    remarks = [f"{run.suite.protocol} protocol"]
    if run.headline_split == "validation":
        remarks.append("scored on the validation set")
    if run.suite.quick:
        remarks.append("quick run")
    if run.manifest.synthetic:
        remarks.append("SYNTHETIC DATA")
    print(f"\n{run.suite.name} on {run.manifest.dataset} ({', '.join(remarks)})\n")
    titles = [METRICS[metric].title for metric in others]
    print_table(["#", "Model", METRICS[lead].title, "95% interval", *titles], table, text_columns=2)
    if is_full_code(run):
        _print_metrics(run, cells, metrics)
    for split in splits[1:]:
        _print_further_split(run, cells, split)
    coverage = coverage_note(run, list(dict.fromkeys(metrics)))
    if coverage:
        print(fill(coverage, WIDTH), end="\n\n")
    print(f"Results: {run.path / 'results.csv'}")
    if has_private(run.path) and run.rare.everywhere:
        print(
            f"         It leaves out the labels with under {SMALLEST_COUNT} patients "
            f"({len(run.rare.everywhere):,} of {len(run.labels):,}). "
            f"{run.private / 'results.csv'} has them all."
        )
    page = run.path / "report" / "index.html"
    if page.exists():
        print(f"Report:  {page}")


def _print_further_split(run: Run, cells: list[Cell], split: str) -> None:
    """The same models on the transfer data, or on a test set beside the folds."""
    lead = run.suite.stats.metric
    others = [metric for metric in MACRO_METRICS if metric != lead]
    rows = []
    for cell in cells:
        value, low, high = (decimal(x, 4) for x in estimate(run, cell, lead, split=split))
        values = [decimal(estimate(run, cell, metric, split=split).value, 4) for metric in others]
        rows.append([run.title(cell), value, f"{low} to {high}", *values])
    where = "On the transfer data" if split == "transfer" else f"On the {split} set"
    titles = [METRICS[metric].title for metric in others]
    print_table([where, METRICS[lead].title, "95% interval", *titles], rows)


def _print_metrics(run: Run, cells: list[Cell], metrics: list[str]) -> None:
    """A row for each metric, since they are too many to stand side by side with intervals."""
    for start in range(0, len(cells), SIDE_BY_SIDE):
        shown = cells[start : start + SIDE_BY_SIDE]
        rows = []
        for metric in metrics:
            values = [with_interval(*estimate(run, cell, metric)).text for cell in shown]
            rows.append([METRICS[metric].title, *values])
        print_table(["With 95% intervals", *map(run.title, shown)], rows)
