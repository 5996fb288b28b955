"""The second stage: one ranker for all labels, which weighs the first stage's evidence."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit
from threadpoolctl import threadpool_limits

from icdbench.classifiers.recommended.blend import (
    blend_block,
    blend_pairs,
    expected_slopes,
    fit_blend,
)
from icdbench.classifiers.recommended.boosting import Trees, fit_trees
from icdbench.classifiers.recommended.first_stage import Evidence
from icdbench.classifiers.recommended.held_out import Pairs
from icdbench.classifiers.recommended.settings import Switches

_PLAUSIBLE = logit(0.004)  # the blend's log odds from which the trees are asked too
_FEWEST_OF_A_KIND = 200  # true pairs and wrong ones, for trees to be worth fitting
_MOST_PAIRS = 150_000
_EVEN_SHARE = 500  # with this many true pairs, the trees count as much as the blend


class Ranker(NamedTuple):
    """A blend's `slopes`, and `trees` that refine its view of the plausible pairs.

    The trees have a `tree_share` of the log odds, which grows with what they could learn from.
    """

    slopes: np.ndarray
    trees: Trees
    tree_share: float = 0.0

    @classmethod
    def fit(cls, pairs: Pairs, views: int, switches: Switches) -> "Ranker":
        """From held-out `pairs`, which have the word scores of so many `views`."""
        expected = expected_slopes(pairs.features.shape[1], views, switches.sharing)
        if not switches.sharing:
            return cls(expected, Trees.none())
        with threadpool_limits(1, "blas"):  # or the sums would depend on the number of threads
            slopes = fit_blend(pairs, expected)
        blended = blend_pairs(pairs.features, slopes)
        rows = np.flatnonzero(blended > _PLAUSIBLE)
        rows = rows[:: len(rows) // _MOST_PAIRS + 1]
        truth = pairs.truth[rows]
        if not switches.trees or min(truth.sum(), (~truth).sum()) < _FEWEST_OF_A_KIND:
            return cls(slopes, Trees.none())
        X = _with_blend(pairs.features[rows], blended[rows])
        return cls(
            slopes,
            fit_trees(X, truth, pairs.weight[rows]),
            float(truth.sum() / (truth.sum() + _EVEN_SHARE)),
        )

    def of_pairs(self, features: np.ndarray) -> np.ndarray:
        """The log odds of pairs with these `features`."""
        log_odds = blend_pairs(features, self.slopes)
        if len(self.trees.value):
            plausible = log_odds > _PLAUSIBLE
            log_odds[plausible] = self._refined(features[plausible], log_odds[plausible])
        return log_odds

    def of_block(self, evidence: Evidence) -> np.ndarray:
        """The log odds of documents × labels."""
        log_odds = blend_block(evidence, self.slopes)
        if len(self.trees.value):
            plausible = np.nonzero(log_odds > _PLAUSIBLE)
            log_odds[plausible] = self._refined(evidence.features(*plausible), log_odds[plausible])
        return log_odds

    def _refined(self, features: np.ndarray, blended: np.ndarray) -> np.ndarray:
        by_trees = self.trees.log_odds(_with_blend(features, blended))
        return self.tree_share * by_trees + (1 - self.tree_share) * blended


def _with_blend(features: np.ndarray, blended: np.ndarray) -> np.ndarray:
    return np.column_stack([features, blended.astype(np.float32)])
