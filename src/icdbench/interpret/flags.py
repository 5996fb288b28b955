"""What a negated, historical or family mention is worth, learned from a site's own coding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logit

from icdbench.text.cues import KINDS

# Below this probability the strongest word is seldom about the code, so its flag means nothing.
MENTIONED = 0.1
NO_WEIGHTS = np.zeros(len(KINDS) + 1)

_SAMPLE = 500  # mentions explained per fold, whatever the size of the export
_PENALTY = 1.0  # a standard normal prior on each weight: a flag never seen weighs nothing


def sample_mentions(probabilities: Any, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and labels to learn from, chosen without a look at the recorded codes.

    Parameters
    ----------
    probabilities : ndarray or sparse array of shape (documents, labels)
    seed : int
    """
    rows, labels = sparse.csr_array(probabilities >= MENTIONED).nonzero()
    chosen = np.random.default_rng(seed).choice(len(rows), min(len(rows), _SAMPLE), replace=False)
    chosen.sort()
    return rows[chosen], labels[chosen]


def learn_weights(
    probabilities: np.ndarray, flags: Sequence[Sequence[str]], recorded: np.ndarray
) -> np.ndarray:
    """The log odds that each of `KINDS` adds to a held-out probability, then a constant."""
    design = _design(flags)
    offset = _log_odds(probabilities)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        z = offset + design @ weights
        value = (np.logaddexp(0, z) - recorded * z).sum() + _PENALTY * weights @ weights / 2
        return value, design.T @ (expit(z) - recorded) + _PENALTY * weights

    return np.asarray(minimize(loss, np.zeros(design.shape[1]), jac=True).x)


def apply_weights(
    probabilities: np.ndarray, flags: Sequence[Sequence[str]], weights: np.ndarray
) -> np.ndarray:
    """The probabilities, given each one's flags."""
    return _shifted(probabilities, _design(flags) @ weights)


def furthest_from_record(
    probabilities: np.ndarray, recorded: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """How far any flags could move each probability away from what was recorded."""
    down, up = np.minimum(weights[:-1], 0).sum(), np.maximum(weights[:-1], 0).sum()
    return _shifted(probabilities, weights[-1] + np.where(recorded, down, up))


def _shifted(probabilities: np.ndarray, shift: np.ndarray) -> np.ndarray:
    moved = expit(_log_odds(probabilities) + shift)
    return np.where(probabilities >= MENTIONED, moved, probabilities)


def _design(flags: Sequence[Sequence[str]]) -> np.ndarray:
    rows = [[*(kind in found for kind in KINDS), True] for found in flags]
    return np.array(rows, dtype=np.float64).reshape(-1, len(KINDS) + 1)


def _log_odds(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(logit(np.clip(probabilities.astype(np.float64), 1e-12, 1 - 1e-12)))
