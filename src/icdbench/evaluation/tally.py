"""The weighted totals that metrics are formulas of."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from icdbench.evaluation.block import Block, Cases, Ranking
from icdbench.evaluation.kernels import walk_ranking, weighted_counts, weighted_sum


class Curve(NamedTuple):
    """Totals along each label's ranking: labels × draws."""

    positives: np.ndarray
    negatives: np.ndarray
    misordered_pairs: np.ndarray  # a negative above a positive; a tie is a half
    precision_sum: np.ndarray  # over positives, the precision at each one's score

    @property
    def contests(self) -> "Contests":
        return Contests(self.positives * self.negatives, self.misordered_pairs)


class Contests(NamedTuple):
    """The pairs of a positive and a negative that one fit scored: labels × draws."""

    pairs: np.ndarray
    misordered: np.ndarray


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

    @property
    def contests(self) -> Contests: ...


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
        return self._walk(self.block, self.block.rankings)

    @cached_property
    def contests(self) -> Contests:
        if len(self.block.fold_starts) == 1:
            return self.curve.contests
        # A fit that lacks a label's positives scores it lower for everyone, and the fold with those
        # positives is the one that it scores. Pairs across folds would hold that against the model.
        totals = np.zeros((2, self.block.truth.shape[1], self.weights.shape[1]))
        for fold in self.block.folds:
            present = [label for label, ranking in enumerate(fold.rankings) if len(ranking.group)]
            rankings = [fold.rankings[label] for label in present]
            totals[:, present] += self._walk(fold, rankings).contests
        return Contests(*totals)

    def _walk(self, block: Block, rankings: list[Ranking]) -> Curve:
        documents = weighted_sum(np.ones(len(block.group)), block.group, self.weights)
        totals = np.empty((4, len(rankings), len(documents)))
        for label, ranking in enumerate(rankings):
            totals[:, label] = walk_ranking(*ranking, documents, self.weights)
        return Curve(*totals)

    def _count(self, cases: Cases) -> np.ndarray:
        return weighted_counts(*cases, self.block.truth.shape[1], self.weights).astype(float)
