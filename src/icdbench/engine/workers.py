"""Where steps run: in this process, in local worker processes, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from math import inf
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor
from psutil import virtual_memory

from icdbench.errors import InputError

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Runs one batch of steps at a time, in this process. Subclasses run several elsewhere."""

    cores = 1
    megabytes = inf  # that the running steps may take together

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        """Nothing outlives a step."""


class LocalPool(Workers):
    """Worker processes, started at the first step and again if one dies."""

    def __init__(self, jobs: int) -> None:
        self.cores = jobs
        self.megabytes = virtual_memory().available / 1e6
        # loky replaces a worker that has grown, which is welcome and loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._pool: Any = None
        self._latest: Future[Any] = Future()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._pool = get_reusable_executor(
            self.cores,
            timeout=3600,
            env=ONE_THREAD,
            initializer=_leave_with_parent,
            initargs=(os.getpid(),),
        )
        try:
            self._latest = self._pool.submit(function, *arguments)
        except BrokenProcessPool as error:
            self._latest = Future()
            self._latest.set_exception(error)
        return self._latest

    def close(self) -> None:
        if self._pool is not None:
            # loky trips over a call that is still on its way to a worker.
            if not self._latest.running():
                wait([self._latest], timeout=0.5)
            self._pool.shutdown(kill_workers=True)


def _leave_with_parent(parent: int) -> None:
    """After `kill -9` of a run, its workers must not go on for hours. Ctrl-C is the parent's."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Cluster(Workers):
    """A dask.distributed scheduler whose workers see the same folders."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs the dask extra: pip install ".[dask]"') from None
        try:
            self._client = Client(address, timeout=20, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {address}.") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def cores(self) -> int:  # type: ignore[override]
        # Workers of a batch queue come and go.
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._client.close()


def start_workers(jobs: int | None, scheduler: str | None) -> Workers:
    """A Dask cluster if `scheduler` is given, or else `jobs` processes (one per core)."""
    if scheduler:
        return Cluster(scheduler)
    jobs = jobs or cpu_count()
    return LocalPool(jobs) if jobs > 1 else Workers()


def worker_died(error: BaseException) -> bool:
    """Whether an error means that the process was killed, rather than that a step raised it."""
    return isinstance(error, BrokenProcessPool) or type(error).__name__ == "KilledWorker"
