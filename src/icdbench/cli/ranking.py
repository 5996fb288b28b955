"""The short ranked table that ends a run."""

from icdbench.cli.printing import print_table
from icdbench.evaluation.catalogue import METRICS
from icdbench.registry import FLOOR
from icdbench.report.lookup import MACRO_METRICS, estimate, ranked
from icdbench.report.numbers import decimal
from icdbench.runs.run import Run
from icdbench.stats.cells import whole_cohort

SHOWN = 10


def print_ranking(run: Run) -> None:
    main = run.suite.stats.metric
    others = [metric for metric in MACRO_METRICS if metric != main]
    table = []
    for rank, cell in enumerate(ranked(run) if whole_cohort(run) else [], 1):
        if rank <= SHOWN or cell.classifier == FLOOR:
            value, low, high = (decimal(number, 4) for number in estimate(run, cell, main))
            values = [decimal(estimate(run, cell, metric).value, 4) for metric in others]
            table.append([rank, run.title(cell), value, f"{low} to {high}", *values])

    notes = [f"{run.suite.protocol} protocol", *(["quick run"] * run.suite.quick)]
    notes += ["SYNTHETIC DATA"] * run.manifest.synthetic
    print(f"\n{run.suite.name} on {run.manifest.dataset} ({', '.join(notes)})\n")
    titles = [METRICS[metric].title for metric in (main, *others)]
    print_table(["#", "Model", titles[0], "95% interval", *titles[1:]], table, text_columns=2)
    print(f"Results: {run.path / 'results.csv'}")
    if (page := run.path / "report" / "index.html").exists():
        print(f"Report:  {page}")
