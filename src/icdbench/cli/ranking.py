"""The short ranked table that ends a run."""

from icdbench.cli.printing import print_table
from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import MACRO_METRICS, METRICS
from icdbench.registry import FLOOR
from icdbench.report.numbers import decimal
from icdbench.runs.places import has_private
from icdbench.runs.run import Run

SHOWN = 10


def print_ranking(run: Run) -> None:
    """Print the top of `run`'s leaderboard, the baseline, and where the files are."""
    lead = run.suite.stats.metric
    others = [metric for metric in MACRO_METRICS if metric != lead]
    table = []
    for row in run.leaderboard.to_dict("records"):
        if row["rank"] <= SHOWN or run.cell(row["name"]).classifier == FLOOR:
            interval = f"{decimal(row['low'], 4)} to {decimal(row['high'], 4)}"
            values = [decimal(row[metric], 4) for metric in others]
            table.append([row["rank"], row["title"], decimal(row[lead], 4), interval, *values])

    remarks = [f"{run.suite.protocol} protocol"]
    if run.suite.quick:
        remarks.append("quick run")
    if run.manifest.synthetic:
        remarks.append("SYNTHETIC DATA")
    print(f"\n{run.suite.name} on {run.manifest.dataset} ({', '.join(remarks)})\n")
    titles = [METRICS[metric].title for metric in others]
    print_table(["#", "Model", METRICS[lead].title, "95% interval", *titles], table, text_columns=2)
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
