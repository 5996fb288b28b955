"""A logistic regression on the first stage's evidence, with slopes that all labels share."""

import numpy as np
from scipy.special import expit

from icdbench.classifiers.recommended.first_stage import Evidence
from icdbench.classifiers.recommended.held_out import Pairs
from icdbench.classifiers.recommended.pooling import FEATURES, KINDS

WORDINGS = len(KINDS) * len(FEATURES)  # the columns that come before those of the label
# The log odds of a code that training never showed and the note does not name: one among all.
NEVER = -11.0
_PENALTY = 5.0  # on a slope's departure from what was expected, per standard deviation
_EXPECTED_OF_A_WORDING = {"trust": 1.5, "coverage": 0.5, "negated": -1.0, "family": -1.0}
_MAX_STEPS = 50
_SOLVED = 1e-3
_ROWS_AT_ONCE = 2**15


def expected_slopes(width: int, views: int, wordings: bool) -> np.ndarray:
    """The slopes that stand until the data outweigh them, and last an intercept."""
    slopes = np.zeros(width + 1)
    if wordings:
        slopes[:WORDINGS] = [_EXPECTED_OF_A_WORDING.get(name, 0) for name in FEATURES] * len(KINDS)
    slopes[WORDINGS] = 1  # the label's rate
    slopes[width - views : width] = 1 / max(views, 1)
    return slopes


def fit_blend(pairs: Pairs, expected: np.ndarray) -> np.ndarray:
    """The slopes and intercept, by Newton's method."""
    if not len(pairs.truth):
        return expected
    X, y, weight = pairs.features, pairs.truth, pairs.weight.astype(np.float64)
    # Rare evidence has a small deviation, and must not be left almost free for that.
    penalty = np.append(_PENALTY * (X.var(axis=0, dtype=np.float64) + 0.1), 0.1)
    blocks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(y), _ROWS_AT_ONCE)]

    def loss(slopes: np.ndarray) -> float:
        z = np.concatenate([blend_pairs(X[block], slopes) for block in blocks])
        return weight @ (np.logaddexp(0, z) - y * z) + penalty @ (slopes - expected) ** 2 / 2

    slopes, current = expected, loss(expected)
    for _ in range(_MAX_STEPS):
        gradient, curvature = penalty * (slopes - expected), np.diag(penalty)
        for block in blocks:
            design = np.column_stack([X[block], np.ones(len(y[block]))])
            p = expit(design @ slopes)
            gradient += (weight[block] * (p - y[block])) @ design
            design *= np.sqrt(weight[block] * p * (1 - p))[:, None]
            curvature += design.T @ design
        step = np.linalg.solve(curvature, gradient)
        while (trial := loss(slopes - step)) > current:
            step /= 2
        slopes = slopes - step
        if current - trial < _SOLVED:
            break
        current = trial
    return slopes


def blend_pairs(features: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The log odds of pairs with these `features`."""
    return np.einsum("pf,f->p", features, slopes[:-1].astype(np.float32)) + slopes[-1]


def blend_block(evidence: Evidence, slopes: np.ndarray) -> np.ndarray:
    """Documents × labels: `blend_pairs` of every pair, without spelling out its features."""
    stage, pooled, slopes = evidence.stage, evidence.pooled, slopes.astype(np.float32)
    of_wordings, of_label, of_length, of_words = np.split(
        slopes[:-1], np.cumsum([WORDINGS, stage.label_features.shape[1], 1])
    )
    by_label = np.einsum("lf,f->l", stage.label_features, of_label) + slopes[-1]
    log_odds = by_label + (of_length * evidence.length)[:, None]
    log_odds[:, stage.fitted] += sum(map(np.multiply, of_words, evidence.word_scores))
    matched = (pooled.document, pooled.label)
    flat = pooled.features.reshape(len(pooled.label), WORDINGS)
    of_matched = log_odds[matched] + np.einsum("pf,f->p", flat, of_wordings)
    log_odds[:, stage.counts == 0] = NEVER
    log_odds[matched] = of_matched
    return log_odds
