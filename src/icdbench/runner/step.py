"""A step: a pure function and its arguments, some of them other steps' results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from icdbench.runner.fingerprints import code_fingerprint, fingerprint


class Cost(NamedTuple):
    """A rough forecast, which orders the work and drives the progress bar and the dry run."""

    seconds: float = 0.02
    megabytes: float = 0.0


@dataclass(frozen=True)
class Stored:
    """A step's result, as a worker finds it in the cache."""

    key: str


class Step:
    """`function(**arguments)`, where lists and tables of arguments may hold other steps.

    A `transient` result is large and cheap, so it leaves the cache once it has been used.
    """

    def __init__(
        self,
        name: str,
        function: Callable[..., Any],
        cost: Cost = Cost(),  # noqa: B008
        transient: bool = False,
        /,
        **arguments: Any,
    ) -> None:
        self.name, self.function, self.cost, self.transient = name, function, cost, transient
        self.needs: dict[str, Step] = {}
        self.arguments = replace(arguments, Step, self._depend)
        where = f"{function.__module__}.{function.__qualname__}"
        self.key = fingerprint([code_fingerprint(), where, self.arguments])

    def _depend(self, step: "Step") -> Stored:
        self.needs[step.key] = step
        return Stored(step.key)


def replace(value: Any, kind: type, by: Callable[[Any], Any]) -> Any:
    """`value` with each instance of `kind`, however deep in lists and tables, replaced."""
    if isinstance(value, kind):
        return by(value)
    if type(value) is list:
        return [replace(item, kind, by) for item in value]
    if type(value) is dict:
        return {key: replace(item, kind, by) for key, item in value.items()}
    return value
