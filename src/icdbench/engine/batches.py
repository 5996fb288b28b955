"""Groups steps into what one worker does in one go, and says which may start."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from icdbench.engine.step import Cost, Step, Storage


@dataclass(eq=False)
class Batch:
    """A step and, if its result is handed on, the steps that take it."""

    steps: list[Step]
    needs: dict[str, Step] = field(default_factory=dict)  # from outside the batch

    @property
    def key(self) -> str:
        return self.steps[0].key

    @property
    def cost(self) -> Cost:
        costs = [step.cost for step in self.steps]
        return Cost(
            seconds=sum(cost.seconds for cost in costs),
            megabytes=max(cost.megabytes for cost in costs),
            threads=max(cost.threads for cost in costs),
            device=costs[0].device,
        )


def form_batches(steps: dict[str, Step]) -> dict[str, Batch]:
    """The batch of each step, by the step's key. Each step must come after those that it needs."""
    batch_of: dict[str, Batch] = {}
    for key, step in steps.items():
        givers = [k for k, need in step.needs.items() if need.storage.handed_on and k in steps]
        batch = batch_of[givers[0]] if givers else Batch([])
        batch.steps.append(step)
        batch_of[key] = batch
        batch.needs |= {k: need for k, need in step.needs.items() if batch_of.get(k) is not batch}
    return batch_of


def priorities(users: dict[Batch, set[Batch]]) -> dict[Batch, tuple[bool, float]]:
    """Lowest first: batches that free a temporary result, then the longest remaining chain."""
    chains: dict[Batch, float] = {}

    def chain(batch: Batch) -> float:
        if batch not in chains:
            chains[batch] = batch.cost.seconds + max(map(chain, users[batch]), default=0.0)
        return chains[batch]

    ranks = {}
    for batch in users:
        frees = any(need.storage is Storage.TEMPORARY for need in batch.needs.values())
        ranks[batch] = (not frees, -chain(batch))
    return ranks


def fit_together(costs: Sequence[Cost], cores: int, megabytes: float) -> bool:
    """Whether work of these costs may run at the same time. One piece alone always may."""
    devices = [cost.device for cost in costs if cost.device]
    return len(costs) == 1 or (
        sum(cost.threads for cost in costs) <= cores
        and sum(cost.megabytes for cost in costs) <= megabytes
        and len(set(devices)) == len(devices)
    )
