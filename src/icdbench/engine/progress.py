"""Progress on stderr: a bar in a terminal, a line now and then in a log."""

import time
from collections.abc import Iterable
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from icdbench.engine.step import Step

LOG_EVERY_SECONDS = 15

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class StepProgress:
    """Time remaining is the forecast for the steps left, scaled by how the finished ones went."""

    def __init__(self, title: str, steps: Iterable[Step], cores: int) -> None:
        self._title, self._cores = title, cores
        self._left = {step.key: step.cost.seconds for step in steps}
        self._total = len(self._left)
        self._forecast = sum(self._left.values())
        # A prior, so that the first quick steps do not set the pace.
        self._expected = self._spent = 0.2 * self._forecast + 1e-9
        self._logged = time.monotonic()
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(20),
            TextColumn("{task.fields[status]}", markup=False, table_column=Column(no_wrap=True)),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task(title, total=self._forecast, status="")

    def __enter__(self) -> "StepProgress":
        if console.is_terminal:
            self._bar.start()
        else:
            console.print(f"{self._title}: {self._total} steps")
        return self

    def __exit__(self, *_: object) -> None:
        if console.is_terminal:
            self._bar.stop()

    def finish(self, step: Step, seconds: float) -> None:
        self._expected += self._left.pop(step.key, 0.0)
        self._spent += seconds

    def show(self, running: Iterable[Step]) -> None:
        left = sum(self._left.values())
        remaining = timedelta(seconds=round(left * self._spent / self._expected / self._cores))
        names = "; ".join(step.name for step in running)
        status = f"{self._total - len(self._left)}/{self._total}, about {remaining} left: {names}"
        self._bar.update(self._task, completed=self._forecast - left, status=status)
        if not console.is_terminal and time.monotonic() - self._logged > LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            console.print(f"{self._title}: {status}")
