"""`icdbench cache`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from icdbench.cli import options as o
from icdbench.cli.printing import size


def cache(
    cache: o.CacheFolder = None,
    clear: Annotated[bool, Option("--clear", help="Delete it. Run folders stay whole.")] = False,
) -> None:
    """Show the step cache's size, or clear it."""
    from icdbench.runner.cache import Cache, default_cache

    store = Cache(Path(cache).expanduser() if cache else default_cache())
    entries, total = store.size()
    if clear:
        store.clear()
    print(f"{'Cleared ' * clear}{store.path}: {entries:,} entries, {size(total / 1e6)}")
