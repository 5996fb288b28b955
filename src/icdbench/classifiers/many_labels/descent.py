"""Dual coordinate descent for a panel of squared-hinge classifiers over the same rows.

Each label minimises ``½ Σ w² / freedom + ½ (b + 1)² / INTERCEPT_FREEDOM + C Σ hinge²``, where
``hinge = max(0, 1 ∓ (x·w + b))``. The labels are the columns of every array here. The start, w = 0
and b = -1, already fits every negative row, so a rare label moves only for a few of them.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from icdbench.classifiers.products import Blocks, Csr, SparseRows, aligned_zeros, row_entries
from icdbench.classifiers.simd import add_scaled, blocks_of, load, multiply, store, zeros
from icdbench.compiling import kernel

INTERCEPT_FREEDOM = 0.1
MAX_PASSES = 1000


def descend(
    X: SparseRows, positive: np.ndarray, freedom: np.ndarray, C: float, tol: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a classifier to each column of `positive`.

    Parameters
    ----------
    X : SparseRows
    positive : ndarray of bool, shape (rows, labels)
    freedom : ndarray of float32, shape (features, labels)
        The inverse of each weight's penalty.
    C : float
    tol : float
        A row is passed over while its margins are this near to where its own update would aim.
        The descent ends once a pass adds less than this share to each label's dual objective.
    seed : int
        For the order of the rows.

    Returns
    -------
    weights, intercepts
        Features × labels, and one for each label.
    """
    width = freedom.shape[1]
    weights = aligned_zeros(freedom.shape, np.float32)
    intercepts = np.full(width, -1, np.float32)
    state = (weights, intercepts, aligned_zeros(positive.shape, np.float32))
    settings = (np.float32(0.5 / C), np.float32(tol))
    random = np.random.default_rng(seed)
    objective = np.zeros(width)
    for _ in range(MAX_PASSES):
        order = random.permutation(len(X.rows))
        gain = _sweep(X.csr, X.rows, order, positive, freedom, settings, state, blocks_of(width))
        objective += gain
        if (gain <= tol * objective).all():
            return weights, intercepts
    warnings.warn(
        f"Linear has not converged in {MAX_PASSES} passes. Lower C or raise tol.",
        ConvergenceWarning,
        stacklevel=2,
    )
    return weights, intercepts


@kernel(nogil=True, error_model="numpy")
def _sweep(
    csr: Csr,
    rows: np.ndarray,
    order: np.ndarray,
    positive: np.ndarray,
    freedom: np.ndarray,
    settings: tuple[np.float32, np.float32],
    state: tuple[np.ndarray, np.ndarray, np.ndarray],
    blocks: Blocks,
) -> np.ndarray:
    """Update `state` for each row in turn. Returns each label's gain in the dual objective."""
    softness, tol = settings
    weights, intercepts, dual = state
    width = len(intercepts)
    margins, slopes, lengths, steps = np.zeros((4, 1, width), np.float32)
    gain = np.zeros(width)
    one, intercept_freedom = np.float32(1), np.float32(INTERCEPT_FREEDOM)
    for i in order:
        columns, values = row_entries(csr, rows[i])
        total = zeros(weights, blocks)
        for j in range(len(columns)):
            total = add_scaled(total, values[j], load(weights, columns[j], blocks))
        store(margins, 0, total)

        moving = False
        for label in range(width):
            sign = one if positive[i, label] else -one
            slope = one - sign * (margins[0, label] + intercepts[label]) - softness * dual[i, label]
            slopes[0, label] = slope
            moving |= (slope > tol) | ((slope < -tol) & (dual[i, label] > 0))
        if not moving:
            continue

        total = zeros(weights, blocks)
        for j in range(len(columns)):
            total = add_scaled(total, values[j] * values[j], load(freedom, columns[j], blocks))
        store(lengths, 0, total)
        for label in range(width):
            curvature = lengths[0, label] + intercept_freedom + softness
            step = max(slopes[0, label] / curvature, -dual[i, label])
            dual[i, label] += step
            gain[label] += step * (slopes[0, label] - step * curvature / 2)
            steps[0, label] = step if positive[i, label] else -step
            intercepts[label] += intercept_freedom * steps[0, label]

        row = load(steps, 0, blocks)
        for j in range(len(columns)):
            change = multiply(row, load(freedom, columns[j], blocks))
            moved = add_scaled(load(weights, columns[j], blocks), values[j], change)
            store(weights, columns[j], moved)
    return gain
