"""`icdbench fetch`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import icdbench


def fetch(
    what: Annotated[str, Argument(help="What to download.", metavar="codiesp|splits")],
    out: Annotated[
        Path | None, Option(help="By default data/codiesp or data/splits.", metavar="DIR")
    ] = None,
) -> None:
    """Download CodiEsp, or the published splits of MIMIC."""
    folder = shlex.quote(str(icdbench.fetch(what, out)))
    if what == "codiesp":
        print(f"CodiEsp (CC BY 4.0) is in {folder}. Use it with --data {folder}")
    elif out:
        print(f"The splits are in {folder}. Use them with --set data.splits={folder}")
    else:
        print(f"The splits are in {folder}, where runs from this folder find them.")
