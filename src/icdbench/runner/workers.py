"""Where steps run: in this process, in local worker processes, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from joblib.externals.loky import BrokenProcessPool, get_reusable_executor
from psutil import virtual_memory
from threadpoolctl import ThreadpoolController

from icdbench.errors import InputError
from icdbench.runner.cache import Cache, LostEntryError
from icdbench.runner.fingerprints import PACKAGE
from icdbench.runner.step import Stored, replace

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Failure:
    """Why a step failed. Only `trace` may quote a note."""

    message: str
    trace: str = ""
    bad_input: bool = False

    @property
    def brief(self) -> str:
        """For the manifest, which holds no path, as a message on bad input may."""
        return "bad input" if self.bad_input and os.sep in self.message else self.message


def perform(
    function: Callable[..., Any], arguments: dict[str, Any], key: str, store: Cache
) -> float | Failure:
    """Compute one step into the cache, and return its seconds."""
    start = time.perf_counter()
    try:
        with _thread_pools().limit(limits=1):
            value = function(**replace(arguments, Stored, lambda need: store.load(need.key)))
    except LostEntryError:
        raise
    except InputError as error:
        return Failure(str(error), traceback.format_exc(), bad_input=True)
    except (Exception, SystemExit) as error:
        return Failure(_placed(error), traceback.format_exc())
    store.store(key, value)
    return time.perf_counter() - start


def _placed(error: BaseException) -> str:
    """The error's type and the user's own last line. Its message may quote a note."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (PACKAGE, Path(sys.prefix), Path(sys.base_prefix))
    own = [f for f in frames if not any(map(Path(f.filename).is_relative_to, libraries))]
    last = ([frame for frame in own if Path(frame.filename).is_absolute()] or frames)[-1]
    return f"{type(error).__name__} at {Path(last.filename).name}, line {last.lineno}"


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn  # noqa: F401  (loads every BLAS and OpenMP library that the limit must reach)

    return ThreadpoolController()


class InProcess:
    """One step at a time, here."""

    slots = 1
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


class LocalPool(InProcess):
    """Worker processes, started at the first step and again if one dies."""

    def __init__(self, jobs: int) -> None:
        self.slots = jobs
        self.megabytes = virtual_memory().available / 1e6
        # loky replaces a worker that has grown, which is welcome and loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        self._pool: Any = None
        self._latest: Future[Any] = Future()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._pool = get_reusable_executor(
            self.slots,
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


class Cluster(InProcess):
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
    def slots(self) -> int:  # type: ignore[override]
        # Workers of a batch queue come and go.
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(function, *arguments)
        return future

    def close(self) -> None:
        self._client.close()


def worker_died(error: BaseException) -> bool:
    return isinstance(error, BrokenProcessPool) or type(error).__name__ == "KilledWorker"
