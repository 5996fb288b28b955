"""The short ranked table that ends a run."""

from math import isnan

from icdbench.cli.printing import print_table
from icdbench.evaluation.catalogue import METRICS
from icdbench.runs.records import CELL_COLUMNS
from icdbench.runs.run import Run

SHOWN = 10
USUAL = ("auroc_macro", "auprc_macro", "f1_macro")


def print_ranking(run: Run) -> None:
    main = run.suite.stats.metric
    others = [metric for metric in USUAL if metric != main]
    rows = run.intervals.query("split == @run.headline_split and label == 'all'")
    found = rows.set_index([*CELL_COLUMNS, "metric"]).to_dict("index")
    cells = [cell for cell in run.distinct if cell.cohort == run.cohorts[-1]]
    sign = -1 if METRICS[main].higher_is_better else 1
    cells.sort(key=lambda c: (isnan(v := found[*c, main]["value"]), sign * v))

    def number(value: float) -> str:
        return "-" if isnan(value) else f"{value:.4f}"

    table = []
    for rank, cell in enumerate(cells, 1):
        if rank <= SHOWN or cell.classifier == "majority":
            first = found[*cell, main]
            interval = f"{number(first['low'])} to {number(first['high'])}"
            values = [number(found[*cell, metric]["value"]) for metric in others]
            table.append([rank, run.title(cell), number(first["value"]), interval, *values])

    notes = [f"{run.suite.protocol} protocol", *(["quick run"] * run.suite.quick)]
    notes += ["SYNTHETIC DATA"] * run.manifest.synthetic
    print(f"\n{run.suite.name} on {run.manifest.dataset} ({', '.join(notes)})\n")
    titles = [METRICS[metric].title for metric in (main, *others)]
    print_table(["#", "Model", titles[0], "95% interval", *titles[1:]], table, text_columns=2)
    print(f"Results: {run.path / 'results.csv'}")
    if (page := run.path / "report" / "index.html").exists():
        print(f"Report:  {page}")
