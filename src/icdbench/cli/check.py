"""`icdbench check`."""

from typing import Annotated, Literal

from typer import Argument, Option

import icdbench
from icdbench.suites.layers import parse_assignments


def check(
    model: Annotated[str, Argument(help="As for --classifier.", metavar="NAME|FILE.py:OBJECT")],
    kind: Annotated[
        Literal["classifier", "embedding", "aggregation"], Option(help="What the model is.")
    ] = "classifier",
    assignments: Annotated[
        list[str] | None, Option("--set", help="A parameter. Repeatable.", metavar="NAME=VALUE")
    ] = None,
) -> None:
    """Try your own model on made-up notes, as a run would call it."""
    found = icdbench.check_model(model, kind, parameters=parse_assignments(assignments or []))
    print(f"Called: {found.called}")
    for claim in found.passed:
        print(f"Passed: it {claim}")
