"""A step: a pure function and its arguments, some of them other steps' results."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from icdbench.engine.fingerprints import fingerprint, fingerprint_code


class Cost(NamedTuple):
    """What a piece of work takes. Time and memory are rough forecasts.

    Attributes
    ----------
    seconds : float
        Orders the work, and drives the progress bar and the dry run.
    megabytes : float
        Work starts only while this fits into the free memory.
    threads : int
        It gets this many of the run's cores, or all of them if there are fewer.
    device : str or None
        Such as "cuda". One step at a time uses a device.
    """

    seconds: float = 0.02
    megabytes: float = 0.0
    threads: int = 1
    device: str | None = None


class Storage(Enum):
    """What becomes of a step's result."""

    KEPT = auto()
    # Large and cheap: it leaves the cache once the run has used it.
    TEMPORARY = auto()
    # The steps that use it run next in the same process, so it need not be picklable.
    HANDED_ON = auto()
    # The same, and it is cached if it can be pickled, for steps that a later run adds.
    HANDED_ON_AND_KEPT = auto()

    @property
    def handed_on(self) -> bool:
        return self in (Storage.HANDED_ON, Storage.HANDED_ON_AND_KEPT)


@dataclass(frozen=True)
class ResultOf:
    """Stands for another step's result among a step's arguments."""

    key: str


class Step:
    """``function(**arguments)``, where the arguments, and lists of them, may be other steps.

    The key covers the arguments' content and the code that the function's module stands on, so
    equal work has an equal key whoever asks for it.

    Parameters
    ----------
    name : str
        For progress and messages.
    function : callable
        A function at the top level of a module.
    cost : Cost
    storage : Storage
    **arguments
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        cost: Cost = Cost(),  # noqa: B008
        storage: Storage = Storage.KEPT,
        /,
        **arguments: Any,
    ) -> None:
        self.name, self.function, self.cost, self.storage = name, function, cost, storage
        self.needs: dict[str, Step] = {}
        self.arguments = substitute(arguments, Step, self._depend_on)
        code = fingerprint_code(function.__module__)
        self.key = fingerprint([code, function.__module__, function.__qualname__, self.arguments])

    def _depend_on(self, step: "Step") -> ResultOf:
        self.needs[step.key] = step
        return ResultOf(step.key)


def substitute(value: Any, kind: type, replacement: Callable[[Any], Any]) -> Any:
    """`value` with each instance of `kind`, however deep in lists and dicts, replaced."""
    if isinstance(value, kind):
        return replacement(value)
    if type(value) is list:
        return [substitute(item, kind, replacement) for item in value]
    if type(value) is dict:
        return {key: substitute(item, kind, replacement) for key, item in value.items()}
    return value
