"""A recipe for an estimator, which a worker can build and a cache key can name."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import signature
from typing import Any, Generic, TypeVar

import cloudpickle
from sklearn.base import clone

from icdbench.methods.contract import Contract
from icdbench.methods.origins import Origin

Value = TypeVar("Value")


@dataclass(frozen=True)
class Recipe:
    """An estimator's origin and arguments.

    Attributes
    ----------
    origin : Origin
    arguments : dict
        The parameters that the suite sets.
    contract : Contract
    key : str
        Covers the above, the code behind them and the files that they name.
    """

    origin: Origin
    arguments: dict[str, Any]
    contract: Contract
    key: str

    @contextmanager
    def built(
        self,
        seed: int = 0,
        labels: list[str] | None = None,
        vectors: Any = None,
        metric: str | None = None,
    ) -> Iterator[Any]:
        """A fresh estimator, with what its contract asks for. Use it inside the block.

        Parameters
        ----------
        seed : int
            For each ``random_state`` that the user left open.
        labels : list of str, optional
        vectors : WordVectors, optional
        metric : str, optional
        """
        with self.origin.active():
            estimator = instantiate(self.origin.load(), self.arguments)
            estimator.set_params(**dict.fromkeys(self.open_seeds(estimator), seed))
            if self.contract.label_names and getattr(estimator, "labels", None) is None:
                estimator.labels = labels
            if self.contract.metric and getattr(estimator, "metric", None) is None:
                estimator.metric = metric
            if self.contract.word_vectors and getattr(estimator, "vectors", None) is None:
                estimator.vectors = vectors
            yield estimator

    def open_seeds(self, estimator: Any) -> list[str]:
        """The `estimator`'s ``random_state`` parameters that the run sets."""
        parameters = estimator.get_params()
        seeds = [name for name in parameters if name.rpartition("__")[2] == "random_state"]
        unset = {name for name in seeds if parameters[name] is None}
        own = signature(type(estimator)).parameters.get("random_state")
        if self.contract.seed_name and own and parameters["random_state"] == own.default:
            unset.add("random_state")
        return sorted(unset - self.arguments.keys())


def instantiate(source: Any, arguments: dict[str, Any]) -> Any:
    """An unfitted estimator from a class, a function that returns one, or an instance."""
    if isinstance(source, type) or not hasattr(source, "fit"):
        return source(**arguments)
    return clone(source).set_params(**arguments)


@dataclass(frozen=True)
class Fitted(Generic[Value]):
    """Something fitted, with the origin of the code that it needs to run and to be unpickled."""

    origin: Origin
    value: Value

    @contextmanager
    def opened(self) -> Iterator[Value]:
        """The value. Use it inside the block."""
        with self.origin.active():
            yield self.value

    def __reduce__(self) -> tuple[Any, ...]:
        buffers: list[pickle.PickleBuffer] = []
        try:
            with self.origin.active():
                body = cloudpickle.dumps(self.value, protocol=5, buffer_callback=buffers.append)
        except Exception as error:  # a user's __getstate__ may raise anything
            raise pickle.PicklingError from error
        return _unpickle, (self.origin, body, buffers)


def _unpickle(origin: Origin, body: bytes, buffers: list[Any]) -> Fitted[Any]:
    with origin.active():
        return Fitted(origin, pickle.loads(body, buffers=buffers))
