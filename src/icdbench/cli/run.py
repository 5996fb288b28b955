"""`icdbench run`."""

import sys
from typing import Annotated, Any

from typer import Exit, Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import duration, print_table, size
from icdbench.suites.layers import parse_assignments

Names = Annotated[
    list[str] | None,
    Option(help="In place of the suite's list. Repeatable.", metavar="NAME|MODULE:OBJECT"),
]


def run(
    suite: o.SuiteName,
    data: o.Data = None,
    dataset: o.Dataset = None,
    transfer: o.Transfer = None,
    vectors: o.Vectors = None,
    out: o.Out = None,
    cache: o.CacheFolder = None,
    aggregation: Names = None,
    embedding: Names = None,
    classifier: Names = None,
    protocol: Annotated[
        str | None, Option(help="Where embeddings are fitted.", metavar="published|strict")
    ] = None,
    assignments: o.Assignments = None,
    seed: o.Seed = None,
    seeds: Annotated[
        int | None, Option(help="Fit each model N times, on the same splits.", metavar="N")
    ] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    quick: o.Quick = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the steps, with a rough time and memory.")
    ] = False,
    report: Annotated[bool, Option(help="Also write the report.")] = True,
) -> None:
    """Run a suite: train, score, test and report."""
    arguments: dict[str, Any] = {
        "dataset": dataset,
        "transfer": transfer,
        "vectors": vectors,
        "out": out,
        "cache": cache,
        "aggregations": aggregation,
        "embeddings": embedding,
        "classifiers": classifier,
        "protocol": protocol,
        "settings": parse_assignments(assignments or []),
        "seed": seed,
        "seeds": seeds,
        "jobs": jobs,
        "scheduler": scheduler,
        "quick": quick,
    }
    if dry_run:
        _print_forecast(icdbench.dry_run(suite, data, **arguments))
        return
    finished = icdbench.run(suite, data, with_report=report, **arguments)
    if finished.cells:
        from icdbench.cli.ranking import print_ranking

        print_ranking(finished)
    if finished.problems:
        for problem in finished.problems:
            print(f"Failed: {problem}", file=sys.stderr)
        print(f"Tracebacks: {finished.private / 'errors.log'}", file=sys.stderr)
        raise Exit(1)


def _print_forecast(forecast: "icdbench.Forecast") -> None:
    rows = []
    for name, count, cached, seconds, megabytes in forecast.steps.itertuples(index=False):
        if cached < count:
            rows.append((name, count, cached, duration(seconds), size(megabytes)))
        else:
            rows.append((name, count, cached, "", ""))
    print_table(["Step", "Count", "Cached", "Core time", "Memory"], rows)
    print(f"Roughly {duration(forecast.seconds)} and {size(forecast.megabytes)} on this machine.")
    print(f"The run would go to {forecast.folder}")
