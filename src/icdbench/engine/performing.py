"""What a worker does with a batch of steps."""

import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from joblib import parallel_config
from threadpoolctl import ThreadpoolController

from icdbench.engine.cache import Cache, LostEntryError
from icdbench.engine.step import ResultOf, Storage, substitute
from icdbench.errors import InputError
from icdbench.source_code import PACKAGE

_SENT_BY_VALUE = "<dynamic-code>"  # cloudpickle's name for the file of a notebook's code


class Call(NamedTuple):
    """A step as it travels to a worker: without the graph behind it."""

    key: str
    function: Callable[..., Any]
    arguments: dict[str, Any]
    storage: Storage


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


def perform(calls: list[Call], store: Cache, threads: int) -> dict[str, float | Failure]:
    """Compute steps into the cache.

    Returns
    -------
    dict
        Each step's seconds or failure, by key. If the first step fails, no other is tried.
    """
    at_hand: dict[str, Any] = {}

    def result(need: ResultOf) -> Any:
        if need.key not in at_hand:
            at_hand[need.key] = store.load(need.key)
        return at_hand[need.key]

    outcomes: dict[str, float | Failure] = {}
    joblib_settings = {"backend": "threading", "n_jobs": threads} if threads > 1 else {}
    with _thread_pools().limit(limits=threads), parallel_config(**joblib_settings):
        for call in calls:
            start = time.perf_counter()
            try:
                value = call.function(**substitute(call.arguments, ResultOf, result))
            except LostEntryError:
                raise
            except (Exception, SystemExit) as error:
                outcomes[call.key] = _failure(error)
                if call.storage.handed_on:
                    break
                continue
            at_hand[call.key] = value
            _store(call, value, store)
            outcomes[call.key] = time.perf_counter() - start
    return outcomes


def _store(call: Call, value: Any, store: Cache) -> None:
    if call.storage is Storage.HANDED_ON_AND_KEPT:
        with suppress(pickle.PicklingError):
            store.store(call.key, value)
    elif call.storage is not Storage.HANDED_ON:
        store.store(call.key, value)


def _failure(error: BaseException) -> Failure:
    trace = "".join(traceback.format_exception(error))
    if isinstance(error, InputError):
        return Failure(str(error), trace, bad_input=True)
    return Failure(locate_error(error), trace)


def locate_error(error: BaseException) -> str:
    """The error's type and the user's own last line. Its message may quote a note."""
    frames = traceback.extract_tb(error.__traceback__)
    libraries = (PACKAGE, Path(sys.prefix), Path(sys.base_prefix))
    last = frames[-1]
    for frame in frames:
        file = Path(frame.filename)
        is_outside = file.is_absolute() and not any(map(file.is_relative_to, libraries))
        if is_outside or frame.filename == _SENT_BY_VALUE:
            last = frame
    place = f"{last.name}()" if last.filename == _SENT_BY_VALUE else Path(last.filename).name
    return f"{type(error).__name__} at {place}, line {last.lineno}"


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn  # noqa: F401  (loads every BLAS and OpenMP library that the limit must reach)

    return ThreadpoolController()
