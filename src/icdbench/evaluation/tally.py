"""The weighted totals that metrics are formulas of."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from icdbench.evaluation.block import Block, Cases
from icdbench.evaluation.kernels import walk_ranking, weighted_counts, weighted_sum


class Curve(NamedTuple):
    """Totals along each label's ranking: labels × draws."""

    positives: np.ndarray
    negatives: np.ndarray
    misordered_pairs: np.ndarray  # a negative above a positive; a tie is a half
    precision_sum: np.ndarray  # over positives, the precision at each one's score


class Tally(Protocol):
    """What a formula for labels may ask for. Each total is labels × draws."""

    @property
    def positives(self) -> np.ndarray: ...

    @property
    def predicted(self) -> np.ndarray: ...

    @property
    def hits(self) -> np.ndarray: ...

    @property
    def curve(self) -> Curve: ...


class LabelTally:
    """A block of labels under some draws, each total computed when a formula first asks for it.

    Parameters
    ----------
    block : Block
    weights : ndarray of uint8, of shape (groups, draws)
        How often each draw holds each group.
    """

    def __init__(self, block: Block, weights: np.ndarray) -> None:
        self.block, self.weights = block, weights
        self._by_formula: dict[Callable[..., np.ndarray], np.ndarray] = {}

    def apply(self, formula: Callable[..., np.ndarray]) -> np.ndarray:
        """A `formula`'s values, kept because its macro average needs them again."""
        if formula not in self._by_formula:
            self._by_formula[formula] = formula(self)
        return self._by_formula[formula]

    @cached_property
    def positives(self) -> np.ndarray:
        return self._count(self.block.positives)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self._count(self.block.predicted)

    @cached_property
    def hits(self) -> np.ndarray:
        return self._count(self.block.hits)

    @cached_property
    def curve(self) -> Curve:
        group = self.block.group
        documents = weighted_sum(np.ones(len(group)), group, self.weights)
        totals = np.empty((4, len(self.block.rankings), len(documents)))
        for label, ranking in enumerate(self.block.rankings):
            totals[:, label] = walk_ranking(*ranking, documents, self.weights)
        return Curve(*totals)

    def _count(self, cases: Cases) -> np.ndarray:
        return weighted_counts(*cases, self.block.truth.shape[1], self.weights).astype(float)
