"""numba kernels whose compiled form is kept on disk, and is never stale."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

from icdbench.source_code import dependencies, digest, imported_names


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``njit(cache=True)``, compiled again whenever a file that the kernel's module uses changes.

    numba itself notices only an edit of the kernel's own file, though it compiles the functions
    of other files into it.

    Parameters
    ----------
    **options
        As for ``numba.njit``.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        # numba names its cache files after the function, so each version gets its own.
        version = _version(function.__code__.co_filename, function.__globals__["__package__"])
        function.__qualname__ += f"_{version}"
        return njit(cache=True, **options)(function)

    return compile_lazily


@cache
def _version(file: str, package: str | None) -> str:
    files, _ = dependencies(imported_names(Path(file).read_bytes(), package or ""))
    return digest(files)[:8]
