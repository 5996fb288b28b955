"""The weighted totals that metrics are formulas of."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from icdbench.evaluation.kernels import walk_ranking, weighted_counts, weighted_mean
from icdbench.evaluation.sample import Sample


class Curve(NamedTuple):
    """Totals along each label's ranking: labels × draws."""

    positives: np.ndarray
    negatives: np.ndarray
    misordered_pairs: np.ndarray  # a negative above a positive; a tie is a half
    precision_sum: np.ndarray  # over positives, the precision at each one's score


class Tally:
    """A sample under some draws, each total computed when a formula first asks for it.

    `weights` (groups × draws, uint8) says how often each draw holds each group. Without it there
    is one draw that holds every group once, which gives a metric's ordinary value.
    """

    def __init__(self, sample: Sample, weights: np.ndarray | None = None) -> None:
        self.sample = sample
        self.weights = np.ones((sample.n_groups, 1), np.uint8) if weights is None else weights
        self._by_formula: dict[Callable[..., np.ndarray], np.ndarray] = {}

    def count(self, flags: np.ndarray) -> np.ndarray:
        """From flags, documents × labels, to how many each draw holds: labels × draws."""
        # A private copy, so that read-only or strided input needs no further compilation.
        flags = np.array(flags, order="C")
        return weighted_counts(flags, self.sample.group, self.weights).astype(float)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """From a value or NaN per document to their mean: 1 × draws."""
        return weighted_mean(values, self.sample.group, self.weights)[np.newaxis]

    def by_label(self, formula: Callable[..., np.ndarray]) -> np.ndarray:
        """A formula's values, kept because its macro average needs them again."""
        if formula not in self._by_formula:
            self._by_formula[formula] = formula(self)
        return self._by_formula[formula]

    @cached_property
    def positives(self) -> np.ndarray:
        return self.count(self.sample.truth)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.count(self.sample.predictions)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.count(self.sample.truth & self.sample.predictions)

    @cached_property
    def curve(self) -> Curve:
        labels = zip(*self.sample.ranking, strict=True)
        return Curve(*np.stack([walk_ranking(*label, self.weights) for label in labels], axis=1))

    @cached_property
    def pooled(self) -> "Tally":
        return Tally(self.sample.pooled, self.weights)
