"""The time and memory of a fit."""

from icdbench.engine.step import Cost
from icdbench.methods.costs import Workload

_THREADS = 8
_FEWEST_TOKENS_FOR_THREADS = 3e6


def forecast(workload: Workload) -> Cost:
    """In seconds of one core."""
    tokens = workload.fitted * workload.tokens
    is_large = tokens > _FEWEST_TOKENS_FOR_THREADS
    per_token = 6e-6 + workload.labels * 6e-10 if is_large else 3e-5
    return Cost(2 + tokens * per_token, 500 + tokens * 2.5e-5, _THREADS if is_large else 1)
