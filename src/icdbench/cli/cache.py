"""`icdbench cache`."""

from typing import Annotated

from typer import Argument, Option

import icdbench
from icdbench.cli.printing import size


def cache(
    run: Annotated[
        str | None, Argument(help="Only this run's cache.", metavar="[RUN]", show_default=False)
    ] = None,
    cache: Annotated[str | None, Option(help="Only this cache.", metavar="PATH")] = None,
    clear: Annotated[
        bool, Option("--clear", help="Empty those used from here. Run folders stay whole.")
    ] = False,
) -> None:
    """Show the caches, which hold the notes, or clear them."""
    cleared = icdbench.clear_caches(cache or run) if clear else []
    for use in cleared:
        print(f"Cleared {use.path}: {use.entries:,} entries, {size(use.megabytes)}")
    left = icdbench.caches(cache or run)
    for use in left:
        elsewhere = "" if use.local else " (used from another folder; clear it with --cache)"
        print(f"{use.path}: {use.entries:,} entries, {size(use.megabytes)}{elsewhere}")
    if not cleared and not left:
        print("Found no cache that holds anything.")
