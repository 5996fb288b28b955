"""Computes the steps that the cache lacks, longest chain first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from graphlib import TopologicalSorter
from typing import Any

from icdbench.engine.batches import Batch, fit_together, form_batches, priorities
from icdbench.engine.cache import Cache, LostEntryError
from icdbench.engine.performing import Call, Failure, perform
from icdbench.engine.progress import StepProgress
from icdbench.engine.step import Step, Storage
from icdbench.engine.workers import LocalPool, Workers, worker_died
from icdbench.errors import InputError, StepError
from icdbench.files import write_text

DEATHS_ALLOWED = 2
DIED = "its worker process died, perhaps for lack of memory; try a lower --jobs"


class Executor:
    """Runs steps. A failure costs only the steps that need the failed one.

    Parameters
    ----------
    cache : Cache
    workers : Workers

    Attributes
    ----------
    failures : dict
        For the key of each step that has no result: the step at fault, and why.
    timings : list of (str, float)
        The name and seconds of each step that was computed.
    """

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self.cache, self.workers = cache, workers
        self.failures: dict[str, tuple[Step, Failure]] = {}
        self.timings: list[tuple[str, float]] = []
        self.deaths: Counter[str] = Counter()

    @property
    def culprits(self) -> list[tuple[Step, Failure]]:
        """The steps that failed by their own fault, each once."""
        return list(dict.fromkeys(self.failures.values()))

    def missing(self, targets: Iterable[Step]) -> dict[str, Step]:
        """What has to be computed for `targets`; each step comes after those that it needs."""
        found: dict[str, Step] = {}

        def visit(step: Step) -> None:
            if step.key in found or step.key in self.failures or step.key in self.cache:
                return
            for need in step.needs.values():
                visit(need)
            found[step.key] = step

        for target in targets:
            visit(target)
        return found

    def compute(self, title: str, targets: Iterable[Step], here: bool = False) -> None:
        """Put the results of `targets` into the cache, or their failures into `failures`.

        Parameters
        ----------
        title : str
            Heads the progress bar.
        targets : iterable of Step
            None may be one whose result is only handed on.
        here : bool
            Start no local worker process, as a mere chain of steps gains nothing from one.
        """
        targets = list(targets)
        if any(target.storage.handed_on for target in targets):
            raise ValueError("A result that is handed on can be reached only through its users.")
        workers = Workers() if here and isinstance(self.workers, LocalPool) else self.workers
        # A lost entry or a dead worker ends a pass early, and the next takes up what is left.
        while steps := self.missing(targets):
            with StepProgress(title, steps.values(), workers.cores) as progress:
                _Pass(self, steps, workers, progress).run()

    def result(self, step: Step, title: str = "Recomputing", here: bool = False) -> Any:
        """A step's value, computed if need be. Raises InputError or StepError if it failed."""
        while True:
            self.compute(title, [step], here)
            if step.key in self.failures:
                culprit, failure = self.failures[step.key]
                if failure.bad_input:
                    raise InputError(failure.message)
                log = self.cache.path / "errors.log"
                write_text(log, failure.trace)
                raise StepError(f"The step '{culprit.name}' failed: {failure.message}. See {log}")
            try:
                return self.cache.load(step.key)
            except LostEntryError:
                continue


class _Pass:
    """One go through a graph of missing steps."""

    def __init__(
        self, executor: Executor, steps: dict[str, Step], workers: Workers, progress: StepProgress
    ) -> None:
        self.executor, self.workers, self.progress = executor, workers, progress
        self.batch_of = form_batches(steps)
        self.order: TopologicalSorter[Batch] = TopologicalSorter()
        self.waiting_for: dict[str, set[Batch]] = defaultdict(set)  # by the key of a result
        users: dict[Batch, set[Batch]] = {batch: set() for batch in self.batch_of.values()}
        for batch in users:
            self.order.add(batch)
            for key in batch.needs:
                self.waiting_for[key].add(batch)
                if key in steps:
                    self.order.add(batch, self.batch_of[key])
                    users[self.batch_of[key]].add(batch)
        self.order.prepare()
        self.priority = priorities(users)
        self.ready: list[tuple[tuple[bool, float], str]] = []
        self.running: dict[Future[Any], Batch] = {}
        self.interrupted = False

    def run(self) -> None:
        while self.running or (self.order.is_active() and not self.interrupted):
            for batch in self.order.get_ready():
                heapq.heappush(self.ready, (self.priority[batch], batch.key))
            while self.ready and not self.interrupted and self._has_room_for_next():
                _, key = heapq.heappop(self.ready)
                self._start(self.batch_of[key])
            for future in wait(self.running, timeout=5, return_when=FIRST_COMPLETED).done:
                self._collect(self.running.pop(future), future)
            self.progress.show(batch.steps[0] for batch in self.running.values())

    def _has_room_for_next(self) -> bool:
        _, key = self.ready[0]
        together = [*self.running.values(), self.batch_of[key]]
        # One death takes the whole pool down, so suspects rerun alone to find the culprit.
        if self.running and any(self.executor.deaths[batch.key] for batch in together):
            return False
        costs = [batch.cost for batch in together]
        return fit_together(costs, self.workers.cores, self.workers.megabytes)

    def _start(self, batch: Batch) -> None:
        self._pass_on_failures(batch)
        steps = [step for step in batch.steps if step.key not in self.executor.failures]
        if not steps:
            self._finish(batch, {})
            return
        self.progress.show(each.steps[0] for each in [*self.running.values(), batch])
        calls = [Call(step.key, step.function, step.arguments, step.storage) for step in steps]
        threads = min(batch.cost.threads, self.workers.cores)
        self.running[self.workers.submit(perform, calls, self.executor.cache, threads)] = batch

    def _collect(self, batch: Batch, future: Future[Any]) -> None:
        error = future.exception()
        if error is not None and worker_died(error):
            self.executor.deaths[batch.key] += 1
            if self.executor.deaths[batch.key] > DEATHS_ALLOWED:
                self.executor.failures[batch.key] = (batch.steps[0], Failure(DIED))
            self.interrupted = True
        elif isinstance(error, LostEntryError):
            self.interrupted = True
        else:
            self._finish(batch, future.result())

    def _finish(self, batch: Batch, outcomes: dict[str, float | Failure]) -> None:
        for step in batch.steps:
            outcome = outcomes.get(step.key)
            if isinstance(outcome, Failure):
                self.executor.failures[step.key] = (step, outcome)
            elif outcome is not None:
                self.executor.timings.append((step.name, outcome))
            self.progress.finish(step, outcome if isinstance(outcome, float) else 0.0)
        self._pass_on_failures(batch)
        self.order.done(batch)
        for key, need in batch.needs.items():
            self.waiting_for[key].discard(batch)
            if need.storage is Storage.TEMPORARY and not self.waiting_for[key]:
                self.executor.cache.discard(key)

    def _pass_on_failures(self, batch: Batch) -> None:
        failures = self.executor.failures
        for step in batch.steps:
            failed = [key for key in step.needs if key in failures]
            if failed:
                failures[step.key] = failures[min(failed)]
