import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from joblib import effective_n_jobs
from threadpoolctl import threadpool_info

from icdbench.engine.cache import Cache
from icdbench.engine.executor import Executor
from icdbench.engine.step import Cost, Step, Storage
from icdbench.engine.workers import Workers
from icdbench.errors import StepError

calls = []


class Watched(Workers):
    """Three threads, which note the most batches that ever ran together."""

    cores, megabytes = 3, 1000

    def __init__(self):
        self.pool, self.futures, self.most = ThreadPoolExecutor(3), [], 0

    def submit(self, function, *arguments):
        self.most = max(self.most, 1 + sum(not future.done() for future in self.futures))
        self.futures.append(self.pool.submit(function, *arguments))
        return self.futures[-1]


def nap(number):
    time.sleep(0.15)
    return number


def make(value):
    calls.append("make")
    return threading.Lock() if value == "lock" else 1 / value


def use(made, number):
    return number, type(made).__name__


def granted():
    return effective_n_jobs(None), {pool["num_threads"] for pool in threadpool_info()}


@pytest.fixture
def executor(tmp_path):
    calls.clear()
    return Executor(Cache(tmp_path).create(), Workers())


@pytest.mark.parametrize(
    ("cost", "together"),
    [
        (Cost(megabytes=300), 3),
        (Cost(megabytes=400), 2),
        (Cost(megabytes=600), 1),
        (Cost(megabytes=5000), 1),  # too large for the budget, and run all the same
        (Cost(threads=2), 1),
        (Cost(threads=8), 1),
        (Cost(device="cuda"), 1),
    ],
)
def test_steps_start_only_while_memory_cores_and_devices_allow(executor, cost, together):
    executor.workers = Watched()
    steps = [Step("nap", nap, cost, number=number) for number in range(3)]
    executor.compute("Napping", steps)
    assert executor.workers.most == together
    assert [executor.result(step) for step in steps] == [0, 1, 2]


@pytest.mark.parametrize(("asked", "cores", "given"), [(1, 4, 1), (2, 4, 2), (8, 2, 2)])
def test_a_step_gets_the_threads_that_it_asks_for_up_to_the_cores(executor, asked, cores, given):
    executor.workers.cores = cores
    assert executor.result(Step("count", granted, Cost(threads=asked))) == (given, {given})


def test_a_result_that_is_handed_on_is_made_once_and_need_not_be_picklable(executor):
    made = Step("make", make, Cost(), Storage.HANDED_ON, value="lock")
    users = [Step("use", use, made=made, number=number) for number in range(2)]
    executor.compute("Using", users)
    assert [executor.result(user) for user in users] == [(0, "lock"), (1, "lock")]
    assert calls == ["make"]
    assert made.key not in executor.cache


@pytest.mark.parametrize(("storage", "made"), [("HANDED_ON", 2), ("HANDED_ON_AND_KEPT", 1)])
def test_only_a_kept_result_serves_a_later_step(executor, storage, made):
    step = Step("make", make, Cost(), Storage[storage], value=2)
    for number in range(2):
        executor.result(Step("use", use, made=step, number=number))
    assert len(calls) == made


def test_a_temporary_result_leaves_the_cache_once_it_is_used(executor):
    made = Step("make", make, Cost(), Storage.TEMPORARY, value=2)
    executor.compute("Using", [Step("use", use, made=made, number=n) for n in range(2)])
    assert calls == ["make"]
    assert made.key not in executor.cache


@pytest.mark.parametrize("storage", Storage)
def test_a_failure_is_blamed_on_the_step_at_fault(executor, storage):
    made = Step("make", make, Cost(), storage, value=0)
    with pytest.raises(StepError, match="'make' failed: ZeroDivisionError at test_executor"):
        executor.result(Step("use", use, made=made, number=0))
    assert calls == ["make"]
