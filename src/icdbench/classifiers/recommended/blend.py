"""The second stage: a logistic regression per label, pulled toward one that all labels share."""

import numpy as np
from scipy.special import expit, logit

_SHARING = 10.0  # the penalty on a label's departure from the shared slopes
_FREE = 0.1  # the penalty on a departure that is left to the label
_SHARED_PENALTY = 1.0
_MAX_STEPS = 50
_SOLVED = 1e-4
_LOWEST_THRESHOLD = 0.05  # or F1 would have a label with no signal predicted for everyone


def fit_blend(
    evidence: np.ndarray, Y: np.ndarray, expected: np.ndarray, sharing: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Turn out-of-fold evidence into log odds.

    Parameters
    ----------
    evidence
        Labels × documents × kinds of evidence.
    Y
        Documents × labels, 0 or 1.
    expected
        Each kind's slope per standard deviation, which stands until the data outweigh it.
    sharing
        Whether labels learn their slopes from one another.

    Returns
    -------
    slopes, intercepts
        Labels × kinds, and one per label.
    """
    centre = evidence.mean(axis=1, dtype=np.float64)
    design = np.ones((*evidence.shape[:2], 1 + len(expected)))
    design[..., 1:] = evidence - centre[:, None]
    spread = design[..., 1:].std(axis=(0, 1))
    spread[spread < 1e-6] = np.inf  # evidence that never varied gets no slope
    design[..., 1:] /= spread
    prior = np.append(logit((Y.sum() + 0.5) / (Y.size + 1)), expected)
    penalty = np.append(_FREE, np.full(len(expected), _SHARING if sharing else _FREE))
    coefficients = _newton(design, Y.T, prior, penalty)
    slopes = coefficients[:, 1:] / spread
    return slopes, coefficients[:, 0] - (slopes * centre).sum(axis=1)


def f1_thresholds(probabilities: np.ndarray) -> np.ndarray:
    """For calibrated probabilities, F1 peaks at a threshold of half its own peak value.

    The peak is worked out from the probabilities, which is steadier than counting a few positives.
    """
    ranked = -np.sort(-probabilities, axis=0)
    predicted = np.arange(1, len(ranked) + 1)[:, None]
    expected_f1 = 2 * ranked.cumsum(axis=0) / (predicted + ranked.sum(axis=0))
    return np.maximum(expected_f1.max(axis=0) / 2, _LOWEST_THRESHOLD)


def _newton(
    design: np.ndarray, y: np.ndarray, prior: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Each label's coefficients, as a shared vector plus a departure of its own."""

    def log_odds(coefficients: np.ndarray) -> np.ndarray:
        return (design @ coefficients[..., None])[..., 0]

    def loss(shared: np.ndarray, own: np.ndarray) -> float:
        z = log_odds(shared + own)
        penalties = (penalty * own**2).sum() + _SHARED_PENALTY * ((shared - prior) ** 2).sum()
        return (np.logaddexp(0, z) - y * z).sum() + penalties / 2

    shared, own = prior, np.zeros((len(y), len(prior)))
    current = loss(shared, own)
    for _ in range(_MAX_STEPS):
        p = expit(log_odds(shared + own))
        gradient = ((p - y)[:, None] @ design)[:, 0]
        curvature = (design * (p * (1 - p))[..., None]).transpose(0, 2, 1) @ design
        # Labels meet only in the shared vector, so eliminating their own leaves one small system.
        inverse = np.linalg.inv(curvature + np.diag(penalty))
        own_alone = inverse @ (gradient + penalty * own)[..., None]
        coupling = inverse @ curvature
        shared_step = np.linalg.solve(
            (curvature - curvature @ coupling).sum(axis=0) + _SHARED_PENALTY * np.eye(len(prior)),
            (gradient - (curvature @ own_alone)[..., 0]).sum(axis=0)
            + _SHARED_PENALTY * (shared - prior),
        )
        own_step = own_alone[..., 0] - coupling @ shared_step
        size = 1.0
        while (trial := loss(shared - size * shared_step, own - size * own_step)) > current:
            size /= 2
        shared, own = shared - size * shared_step, own - size * own_step
        if current - trial < _SOLVED:
            break
        current = trial
    return shared + own
