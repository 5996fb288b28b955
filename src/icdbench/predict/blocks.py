"""Applies a stored model to many documents, a block at a time and on every core."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

import numpy as np

from icdbench.engine.workers import start_workers, worker_died
from icdbench.errors import StepError
from icdbench.evaluation.suggestions import row_blocks
from icdbench.pipeline.notes import Notes
from icdbench.predict.trained_model import TrainedModel

Result = TypeVar("Result")

# With less text than this, workers take longer to start than they save.
BYTES_WORTH_SHARING = 20_000_000


def in_blocks(
    model: TrainedModel,
    work: Callable[[TrainedModel, list[str]], Result],
    notes: Notes,
    jobs: int | None,
    rows: np.ndarray | None = None,
) -> Iterator[tuple[np.ndarray, Result]]:
    """Each block's rows, in order, with the result of `work` on its texts.

    Parameters
    ----------
    model : TrainedModel
    work : callable
        It may be sent to another process.
    notes : Notes
        From `Scorer.merged`. They reach the workers through pipes, and are written nowhere.
    jobs : int or None
        The most worker processes; by default, one for each core.
    rows : ndarray of int, optional
        The documents; by default, all.
    """
    rows = np.arange(notes.documents) if rows is None else rows
    workers = start_workers(jobs if notes.text.nbytes >= BYTES_WORTH_SHARING else 1, None)
    waiting: deque[tuple[np.ndarray, Future[Any]]] = deque()
    try:
        for block in row_blocks(len(rows), len(model.labels)):
            waiting.append((rows[block], workers.submit(work, model, notes.joined(rows[block]))))
            if len(waiting) >= 2 * workers.cores - 1:
                yield _finished(*waiting.popleft())
        while waiting:
            yield _finished(*waiting.popleft())
    finally:
        workers.close()


def _finished(rows: np.ndarray, future: Future[Any]) -> tuple[np.ndarray, Any]:
    error = future.exception()
    if error is not None and worker_died(error):
        raise StepError("A worker process died, perhaps for lack of memory. Try a lower --jobs.")
    return rows, future.result()
