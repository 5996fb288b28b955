"""`icdbench report`, `compare` and `verify`: commands on a finished run."""

from typing import Annotated

from typer import Argument, Exit, Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import print_table

ModelName = Annotated[str, Argument(help="Such as logreg, or fuzzy/term-weighting/logreg.")]


def report(
    run: o.RunFolder = None,
    templates: Annotated[
        str | None, Option(help="Templates to use in place of the built-in ones.", metavar="DIR")
    ] = None,
    include_text: Annotated[
        bool, Option("--include-text", help="Put artefacts that quote notes in the open report.")
    ] = False,
) -> None:
    """Render a run's tables, figures, PDF and HTML page."""
    page = icdbench.write_report(run, templates=templates, include_text=include_text)
    print(f"Report: {page}")
    pdf = page.with_name("report.pdf")
    if pdf.exists():
        print(f"PDF:    {pdf}")


def compare(
    a: ModelName,
    b: ModelName,
    run: o.RunOption = None,
    metric: Annotated[str | None, Option(help="By default, the suite's.", metavar="NAME")] = None,
    label: Annotated[str, Option(help="For a per-label metric.", metavar="NAME")] = "all",
    split: Annotated[str | None, Option(help="Such as test or transfer.", metavar="NAME")] = None,
    planned: Annotated[
        list[str] | None,
        Option(help="Each pair that you chose before the run. Repeatable.", metavar="A,B"),
    ] = None,
) -> None:
    """Test whether two models differ."""
    pairs = [[name.strip() for name in pair.split(",")] for pair in planned] if planned else None
    found = icdbench.compare(a, b, run, metric=metric, label=label, split=split, planned=pairs)
    rows = [
        (f"A: {found.title_a}", f"{found.value_a:.4f}"),
        (f"B: {found.title_b}", f"{found.value_b:.4f}"),
        ("Difference, A - B", f"{found.difference:+.4f}"),
        ("Interval", f"{found.low:+.4f} to {found.high:+.4f}"),
        ("Effect size", f"{found.effect_size:+.3f}"),
        ("p", f"{found.p:.3g}"),
        ("Adjusted p", f"{found.adjusted_p:.3g}"),
    ]
    print_table([found.test, found.metric], rows)
    print(found.sentence)


def verify(
    run: o.RunFolder = None,
    data: o.MovedData = None,
    transfer: o.Transfer = None,
    vectors: o.Vectors = None,
    cache: o.RunCache = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Repeat a run with no cache, and name what differs."""
    found = icdbench.verify(
        run, data, transfer=transfer, vectors=vectors, cache=cache, jobs=jobs, scheduler=scheduler
    )
    if not found.numbers.empty:
        rows = []
        for row in found.numbers.itertuples(index=False):
            name = "/".join(part for part in row[:-2] if part)
            rows.append((name, f"{row.stored:.10g}", f"{row.repeated:.10g}"))
        print_table(["Number", "Stored", "Repeated"], rows)
    for name in found.inputs:
        print(f"Input differs: {name}")
    for name, (stored, installed) in found.packages.items():
        print(f"Package differs: {name} was {stored}, and is {installed}")
    for name in found.restored:
        print(f"Had been edited: {name}")
    for cell in found.skipped:
        print(f"Not repeated: {cell.name}")
    verdict = "Reproduced" if found.reproduced else "Not reproduced"
    print(f"{verdict}: {len(found.numbers):,} of {found.checked:,} numbers differ.")
    if not found.reproduced:
        raise Exit(1)
