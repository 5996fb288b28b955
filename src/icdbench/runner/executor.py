"""Computes the steps that the cache lacks, longest chain first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from graphlib import TopologicalSorter
from typing import Any

from icdbench.errors import InputError, StepError
from icdbench.files import write_text
from icdbench.runner.cache import Cache, LostEntryError
from icdbench.runner.progress import StepProgress
from icdbench.runner.step import Step
from icdbench.runner.workers import Failure, InProcess, LocalPool, perform, worker_died

DEATHS_ALLOWED = 2
DIED = "its worker process died, perhaps for lack of memory; try a lower --jobs"


class Executor:
    """Runs steps on `workers`. A failure costs only the steps that need the failed one."""

    def __init__(self, cache: Cache, workers: InProcess) -> None:
        self.cache, self.workers = cache, workers
        self.failures: dict[str, tuple[Step, Failure]] = {}  # key → the step at fault, and why
        self.timings: list[tuple[str, float]] = []
        self._deaths: Counter[str] = Counter()

    @property
    def culprits(self) -> list[tuple[Step, Failure]]:
        """The steps that failed by their own fault, each once."""
        return list(dict.fromkeys(self.failures.values()))

    def missing(self, targets: Iterable[Step]) -> dict[str, Step]:
        """What has to be computed for `targets`; each step comes after those that it needs."""
        found: dict[str, Step] = {}

        def visit(step: Step) -> None:
            if step.key not in found and step.key not in self.cache:
                for need in step.needs.values():
                    visit(need)
                found[step.key] = step

        for target in targets:
            visit(target)
        return found

    def compute(self, title: str, targets: Iterable[Step], here: bool = False) -> None:
        """With `here`, for a mere chain of steps, no local worker process is started."""
        targets = list(targets)
        workers = InProcess() if here and isinstance(self.workers, LocalPool) else self.workers
        while steps := {k: s for k, s in self.missing(targets).items() if k not in self.failures}:
            # A lost entry or a dead worker ends a pass early, and the next takes up what is left.
            self._pass(title, steps, workers)
            targets = [target for target in targets if target.key not in self.failures]

    def result(self, step: Step, title: str = "Recomputing", here: bool = False) -> Any:
        """A step's value. Raises InputError or StepError if it failed."""
        while True:
            self.compute(title, [step], here)
            if step.key in self.failures:
                culprit, failure = self.failures[step.key]
                if failure.bad_input:
                    raise InputError(failure.message)
                write_text(log := self.cache.path / "errors.log", failure.trace)
                raise StepError(f"The step '{culprit.name}' failed: {failure.message}. See {log}")
            try:
                return self.cache.load(step.key)
            except LostEntryError:
                continue

    def _pass(self, title: str, steps: dict[str, Step], workers: InProcess) -> None:
        users: dict[str, set[str]] = defaultdict(set)
        for key, step in steps.items():
            for need in step.needs:
                users[need].add(key)
        rank = _ranks(steps, users)
        order = TopologicalSorter({key: steps.keys() & step.needs for key, step in steps.items()})
        order.prepare()
        ready: list[tuple[tuple[bool, float], str]] = []
        running: dict[Future[Any], Step] = {}
        interrupted = False

        def settle(step: Step, seconds: float = 0.0) -> None:
            order.done(step.key)
            progress.finish(step, seconds)
            for need in step.needs.values():
                users[need.key].discard(step.key)
                if need.transient and not users[need.key]:
                    self.cache.discard(need.key)

        with StepProgress(title, steps.values(), workers.slots) as progress:
            while running or (order.is_active() and not interrupted):
                for key in order.get_ready():
                    heapq.heappush(ready, (rank[key], key))
                while ready and not interrupted:
                    if not self._has_room(workers, running.values(), steps[ready[0][1]]):
                        break
                    step = steps[heapq.heappop(ready)[1]]
                    if failed := step.needs.keys() & self.failures:
                        self.failures[step.key] = self.failures[min(failed)]
                        settle(step)
                        continue
                    progress.show([*running.values(), step])
                    call = (step.function, step.arguments, step.key, self.cache)
                    running[workers.submit(perform, *call)] = step
                for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                    step = running.pop(future)
                    if (seconds := self._record(step, future)) is None:
                        interrupted = True
                    else:
                        settle(step, seconds)
                progress.show(running.values())

    def _has_room(self, workers: InProcess, running: Iterable[Step], step: Step) -> bool:
        together = [*running, step]
        return len(together) == 1 or (
            len(together) <= workers.slots
            and sum(each.cost.megabytes for each in together) <= workers.megabytes
            # One death takes the whole pool down, so suspects rerun alone to find the culprit.
            and not any(self._deaths[each.key] for each in together)
        )

    def _record(self, step: Step, future: Future[Any]) -> float | None:
        """A finished step's seconds, or None if it has to be tried again."""
        error = future.exception()
        if error is not None and worker_died(error):
            self._deaths[step.key] += 1
            if self._deaths[step.key] > DEATHS_ALLOWED:
                self.failures[step.key] = (step, Failure(DIED))
            return None
        if isinstance(error, LostEntryError):
            return None
        outcome = future.result()
        if isinstance(outcome, Failure):
            self.failures[step.key] = (step, outcome)
            return 0.0
        self.timings.append((step.name, outcome))
        return float(outcome)


def _ranks(steps: dict[str, Step], users: dict[str, set[str]]) -> dict[str, tuple[bool, float]]:
    """Lowest first: steps that free a transient result, then the longest remaining chain."""
    chain: dict[str, float] = {}
    for key, step in reversed(steps.items()):
        chain[key] = step.cost.seconds + max((chain[user] for user in users[key]), default=0.0)
    return {
        key: (not any(need.transient for need in step.needs.values()), -chain[key])
        for key, step in steps.items()
    }
