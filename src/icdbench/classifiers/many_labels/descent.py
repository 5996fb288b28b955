"""Dual coordinate descent for a panel of squared-hinge classifiers over the same rows.

Each label minimises ``½ Σ w² / freedom + ½ (b + 1)² / INTERCEPT_FREEDOM + C Σ hinge²``, where
``hinge = max(0, 1 ∓ (x·w + b))``. The labels are the columns of every array here, so one reading
of a row serves them all. The start, w = 0 and b = -1, already fits every negative row.
"""

import numpy as np

from icdbench.classifiers.products import Blocks, Csr, SparseRows, aligned_zeros, row_entries
from icdbench.classifiers.simd import add_scaled, blocks_of, load, multiply, store, zeros
from icdbench.compiling import kernel

INTERCEPT_FREEDOM = 0.1
_MAX_PASSES = 200
_SEED = 0  # the order of rows changes the path, not the optimum


def descend(
    X: SparseRows, positive: np.ndarray, freedom: np.ndarray, C: float, tol: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each column of `positive`."""
    weights = aligned_zeros(freedom.shape, np.float32)
    intercepts = np.full(freedom.shape[1], -1, np.float32)
    dual = aligned_zeros(positive.shape, np.float32)
    lengths = aligned_zeros(positive.shape, np.float32)
    state = (weights, intercepts, dual, lengths)
    blocks = blocks_of(freedom.shape[1])
    random = np.random.default_rng(_SEED)
    objective = np.zeros(freedom.shape[1])
    for _ in range(_MAX_PASSES):
        order = random.permutation(len(X.rows))
        gain = _sweep(X.csr, X.rows, order, positive, freedom, np.float32(0.5 / C), state, blocks)
        objective += gain
        if (gain <= tol * objective).all():
            break
    return weights, intercepts


@kernel(nogil=True, error_model="numpy")
def _sweep(
    csr: Csr,
    rows: np.ndarray,
    order: np.ndarray,
    positive: np.ndarray,
    freedom: np.ndarray,
    softness: np.float32,
    state: tuple[np.ndarray, ...],
    blocks: Blocks,
) -> np.ndarray:
    weights, intercepts, dual, lengths = state
    width = len(intercepts)
    margins = np.zeros((1, width), np.float32)
    steps = np.zeros((1, width), np.float32)
    gain = np.zeros(width)
    one, zero = np.float32(1), np.float32(0)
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
            steps[0, label] = slope
            moving |= (slope > 0) | (dual[i, label] > 0)
        if not moving:
            continue
        if lengths[i, 0] == 0:
            total = zeros(weights, blocks)
            for j in range(len(columns)):
                total = add_scaled(total, values[j] * values[j], load(freedom, columns[j], blocks))
            store(lengths, i, total)
            for label in range(width):
                lengths[i, label] += np.float32(INTERCEPT_FREEDOM) + softness
        for label in range(width):
            slope = steps[0, label]
            step = max(slope / lengths[i, label], zero - dual[i, label])
            dual[i, label] += step
            gain[label] += step * (slope - step * lengths[i, label] / 2)
            steps[0, label] = step if positive[i, label] else -step
            intercepts[label] += np.float32(INTERCEPT_FREEDOM) * steps[0, label]
        row = load(steps, 0, blocks)
        for j in range(len(columns)):
            change = multiply(row, load(freedom, columns[j], blocks))
            moved = add_scaled(load(weights, columns[j], blocks), values[j], change)
            store(weights, columns[j], moved)
    return gain
