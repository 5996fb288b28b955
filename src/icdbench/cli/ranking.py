"""The short ranked table that ends a run."""

from textwrap import fill

from icdbench.cli.printing import print_table
from icdbench.datasets.demographics import SMALLEST_COUNT
from icdbench.evaluation.catalogue import MACRO_METRICS, METRICS
from icdbench.registry import FLOOR
from icdbench.report.headline import full_code_metrics, is_full_code
from icdbench.report.lookup import estimate, evaluations, seed_sd
from icdbench.report.methods import coverage_note, seeds_note
from icdbench.report.numbers import decimal, number, with_interval, with_sd
from icdbench.report.wording import listed, sentences
from icdbench.runs.places import has_private
from icdbench.runs.records import Cell
from icdbench.runs.run import Run
from icdbench.stats.compare import against_best

SHOWN, NAMED = 10, 4  # models in the table, and in a sentence
SIDE_BY_SIDE, WIDTH = 3, 100  # models, and characters


def print_ranking(run: Run) -> None:
    """Print the top of `run`'s leaderboard, the baseline, and where the files are."""
    lead = run.suite.stats.metric
    metrics = full_code_metrics(run) if is_full_code(run) else [lead, *MACRO_METRICS]
    others = [] if is_full_code(run) else [metric for metric in MACRO_METRICS if metric != lead]
    splits = [split for cohort, split in evaluations(run) if cohort == run.cohorts[-1]]
    ranks = {
        cell: rank
        for rank, cell in enumerate(run.ranked(), start=1)
        if rank <= SHOWN or cell.classifier == FLOOR
    }
    cells = list(ranks)

    remarks = [f"{run.suite.protocol} protocol"]
    if run.headline_split == "validation":
        remarks.append("scored on the validation set")
    if run.suite.quick:
        remarks.append("quick run")
    if run.manifest.synthetic:
        remarks.append("SYNTHETIC DATA")
    print(f"\n{run.suite.name} on {run.manifest.dataset} ({', '.join(remarks)})\n")
    headings = [METRICS[lead].title, "95% interval", *(METRICS[name].title for name in others)]
    rows = [[ranks[cell], *_row(run, cell, splits[0], others)] for cell in cells]
    print_table(["#", "Model", *headings], rows, text_columns=2)
    if is_full_code(run):
        _print_metrics(run, cells, metrics)
    for split in splits[1:]:
        where = "On the transfer data" if split == "transfer" else f"On the {split} set"
        print_table([where, *headings], [_row(run, cell, split, others) for cell in cells])
    coverage = coverage_note(run, list(dict.fromkeys(metrics)))
    notes = [note for note in (_contenders(run), seeds_note(run, cells), coverage) if note]
    if notes:
        print("\n".join(fill(note, WIDTH) for note in notes), end="\n\n")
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


def _contenders(run: Run) -> str:
    """Which models could be the best; empty if none could be tested."""
    if not has_private(run.path):
        return ""
    standings = against_best(run)
    if not standings.comparisons:
        return ""
    names = listed([run.title(cell) for cell in standings.members], NAMED)
    if len(standings.members) == 1:
        return f"{names} is significantly better than every other model."
    return f"Could be the best ({len(standings.members)} of {len(standings.ranked)}): {names}."


def _row(run: Run, cell: Cell, split: str, others: list[str]) -> list[str]:
    """A model's name, its ranking metric with the interval, and the `others`."""
    lead = run.suite.stats.metric
    _, low, high = estimate(run, cell, lead, split=split)
    first, *rest = (_mean(run, cell, metric, split, 4) for metric in [lead, *others])
    return [run.title(cell), first, f"{decimal(low, 4)} to {decimal(high, 4)}", *rest]


def _mean(run: Run, cell: Cell, metric: str, split: str, digits: int) -> str:
    """With the standard deviation over seeds, if there are several."""
    value = number(estimate(run, cell, metric, split=split).value, digits)
    return with_sd(value, seed_sd(run, cell, metric, split=split), digits).text


def _print_metrics(run: Run, cells: list[Cell], metrics: list[str]) -> None:
    """A row for each metric, since they are too many to stand side by side with intervals."""
    for start in range(0, len(cells), SIDE_BY_SIDE):
        shown = cells[start : start + SIDE_BY_SIDE]
        rows = []
        for metric in metrics:
            values = []
            for cell in shown:
                interval = with_interval(*estimate(run, cell, metric)).text.partition(" ")[2]
                values.append(sentences(_mean(run, cell, metric, run.headline_split, 3), interval))
            rows.append([METRICS[metric].title, *values])
        print_table(["With 95% intervals", *map(run.title, shown)], rows)
