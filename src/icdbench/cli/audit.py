"""`icdbench audit` and `icdbench review`."""

from typing import Annotated

from typer import Argument, Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import print_table
from icdbench.suites.layers import parse_assignments


def audit(
    data: o.Data = None,
    suite: Annotated[str, Option(help="A file that extends audit.", metavar="FILE")] = "audit",
    top: Annotated[
        int | None,
        Option(
            help="Rows for each finding, missing and unsupported. By default, 100.", metavar="N"
        ),
    ] = None,
    min_score: Annotated[
        float | None, Option(help="Keep rows of at least this score, from 0 to 1.", metavar="S")
    ] = None,
    dataset: o.Dataset = None,
    assignments: o.Assignments = None,
    out: o.Out = None,
    cache: o.CacheFolder = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
) -> None:
    """List codes that look missing, or unsupported by the text."""
    from icdbench.audit.ranking import MISSING, UNSUPPORTED

    found = icdbench.audit_codes(
        data,
        suite=suite,
        top=top,
        min_score=min_score,
        dataset=dataset,
        settings=parse_assignments(assignments or []),
        out=out,
        cache=cache,
        seed=seed,
        jobs=jobs,
    )
    run, counts = found.run, found.rows["finding"].value_counts()
    documents = "synthetic documents" if run.manifest.synthetic else "documents"
    print(
        f"Audited {len(run.labels):,} codes in {len(run.documents):,} "
        f"{documents}. The sheet lists "
        f"{counts.get(MISSING, 0):,} missing and {counts.get(UNSUPPORTED, 0):,} unsupported.\n"
    )
    print_table(
        ["Flag", "Multiplies the model's odds by"],
        [(flag, f"{ratio:.2f}") for flag, ratio in found.odds_ratios.items()],
    )
    print(f"Sheet: {found.sheet}\nPage:  {found.sheet.with_suffix('.html')}")


def review(
    run: Annotated[str, Argument(help="The run that wrote the sheet.", metavar="RUN")],
    sheet: Annotated[str, Argument(help="The sheet, with T or F as verdicts.", metavar="SHEET")],
    encoding: o.Encoding = "utf-8",
) -> None:
    """Read a reviewer's verdicts, and give their precision."""
    print_table(
        ["Finding", "Judged", "Right", "Precision", "95% interval"],
        [
            (finding, p.judged, p.right, f"{p.value:.3f}", f"{p.low:.3f} to {p.high:.3f}")
            for finding, p in icdbench.review(run, sheet, encoding).items()
        ],
    )
