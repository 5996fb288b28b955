"""Labels are fitted in panels, which share each reading of a row."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed, effective_n_jobs

WIDTH = 32

Item = TypeVar("Item")
Result = TypeVar("Result")


def panels(labels: int) -> list[slice]:
    """Cut so many labels into panels."""
    return [slice(start, start + WIDTH) for start in range(0, labels, WIDTH)]


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """``work(item)`` for each item, in order, on the threads that joblib has been granted."""
    parallel = Parallel(effective_n_jobs(None), backend="threading")
    return list(parallel(delayed(work)(item) for item in items))
