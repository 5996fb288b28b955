"""`icdbench review`."""

from math import isnan
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import icdbench
from icdbench.cli import options as o
from icdbench.cli.printing import print_table

if TYPE_CHECKING:
    from icdbench.audit.outcomes import Review

_MOST_CONFLICTS_SHOWN = 10


def review(
    run: Annotated[str, Argument(help="The folder that the sheet was written in.", metavar="RUN")],
    files: Annotated[
        list[str] | None,
        Argument(help="Files saved from the page, or sheets filled in.", metavar="FILE"),
    ] = None,
    reviewer: Annotated[
        str | None, Option(help="Who gave the verdicts that have no name.", metavar="NAME")
    ] = None,
    settle: Annotated[
        str | None, Option(help="Whose verdicts stand where others disagree.", metavar="NAME")
    ] = None,
    export: Annotated[
        str | None, Option(help="Write the accepted changes here.", metavar="FILE.csv")
    ] = None,
    encoding: o.Encoding = "utf-8",
) -> None:
    """Merge reviewers' verdicts, and export the accepted changes."""
    found = icdbench.review(
        run, list(files or []), encoding, reviewer=reviewer, settle=settle, export=export
    )
    counts = ", ".join(f"{count:,} {state}" for state, count in found.counts.items() if count)
    print(f"Rows: {counts or 'none'}.\n")
    if found:
        print_table(
            ["Finding", "Judged", "Right", "Precision", "95% interval"],
            [
                (finding, p.judged, p.right, f"{p.value:.3f}", f"{p.low:.3f} to {p.high:.3f}")
                for finding, p in found.items()
            ],
        )
    _print_agreement(found)
    _print_conflicts(found)
    if export:
        print(f"Accepted changes ({len(found.changes):,}): {export}")


def _print_agreement(found: "Review") -> None:
    rows = []
    for pair in found.agreement:
        share = f"{pair.agreed / pair.both:.1%}"
        kappa = "undefined" if isnan(pair.kappa) else f"{pair.kappa:.3f}"
        rows.append((f"{pair.first} and {pair.second}", pair.both, pair.agreed, share, kappa))
    if rows:
        print_table(["Reviewers", "Both judged", "Agreed", "Agreement", "Kappa"], rows)


def _print_conflicts(found: "Review") -> None:
    if found.conflicts.empty:
        return
    shown = found.conflicts[["item", "change", "code", "verdicts"]].head(_MOST_CONFLICTS_SHOWN)
    print_table(["Conflict", "Change", "Code", "Verdicts"], shown.to_numpy(), text_columns=4)
    print(
        f"Conflicts ({len(found.conflicts):,}): {found.conflicts_file}\n"
        "They count as not judged until a reviewer changes a verdict, or --settle NAME says "
        "whose stands."
    )
