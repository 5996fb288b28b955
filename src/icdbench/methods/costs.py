"""Forecasts of an estimator's time and memory."""

from dataclasses import dataclass
from typing import Any

from icdbench.engine.step import Cost
from icdbench.methods.contract import Contract

BYTES_PER_ENTRY = 16  # of a matrix, with the copies that fitting makes


@dataclass(frozen=True)
class Workload:
    """The size of one fit, which an estimator's optional method ``cost(workload)`` is given.

    Attributes
    ----------
    fitted : int
        The training documents.
    applied : int
        The documents that an embedding then transforms, where that is separate work.
    tokens : float
        In a document, on average.
    terms : float
        The distinct ones among them.
    columns : float
        The values other than zero in a row of the embedding's matrix.
    labels : int
    """

    fitted: int
    applied: int
    tokens: float
    terms: float
    columns: float
    labels: int

    @property
    def documents(self) -> int:
        """All the documents that are read."""
        return self.fitted + self.applied

    def cost(self, seconds: float) -> Cost:
        """The cost of work that takes this long, and holds little more than its matrix."""
        entries = max(self.fitted, self.applied) * self.columns
        return Cost(0.02 + seconds, entries * BYTES_PER_ENTRY / 1e6)


def forecast_cost(kind: str, estimator: Any, contract: Contract, workload: Workload) -> Cost:
    """The estimator's own forecast if it has one, or else that of a typical one of its kind."""
    if callable(getattr(estimator, "cost", None)) and hasattr(estimator, "contract"):
        cost: Cost = estimator.cost(workload)
    elif kind == "classifier":
        cost = workload.cost(0.2 + workload.fitted * workload.columns * workload.labels * 2e-7)
    elif kind == "aggregation":
        tokens = workload.documents * workload.tokens
        cost = Cost(0.5 + tokens / 8e6, tokens * 10e-6)
    else:
        seconds_per_token = 3e-8 if contract.input == "tokens" else 1e-6
        cost = workload.cost(0.1 + workload.documents * workload.tokens * seconds_per_token)
    return cost._replace(threads=max(cost.threads, contract.threads), device=contract.device)
