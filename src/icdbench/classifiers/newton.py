"""Truncated Newton's method for several L2 logistic regressions over the same rows.

Each label minimises ``½‖w‖² + Σ cost · log(1 + exp(∓(x·w + b)))``. The labels are the columns of
every array here. They share each pass over the features, but each has its own step sizes and stops
on its own, so one label's result does not depend on the others.

Products run in the features' precision. Coefficients, margins and the objective are float64, so
the next step corrects the rounding of the last.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from icdbench.classifiers.products import Rows, aligned_zeros

MAX_STEPS = 200
_MAX_CG_STEPS = 500
_MAX_HALVINGS = 30
_FORCING = 0.1  # conjugate gradients stop once the residual has shrunk by this factor
_DIAGONAL_SHARE = 0.01
_SUFFICIENT_DECREASE = 0.01
_MAX_MARGIN = 50.0  # beyond it a row's curvature is nil, and would become a slow denormal


def minimise(
    X: Rows, Y: np.ndarray, cost: np.ndarray, coef: np.ndarray, intercept: np.ndarray, tol: float
) -> None:
    """Move ``coef`` (features × labels) and ``intercept`` to the optimum, in place.

    A label is done once a step lowers its objective by less than the share ``tol``. One whose
    cost is all zero is left alone.
    """
    sign = np.where(Y, np.int8(1), np.int8(-1))
    active = cost.any(axis=0)
    margin = sign * (X.times(coef.astype(X.dtype)) + intercept)
    objective, odds = _evaluate(margin, cost, _dots(coef, coef))
    for _ in range(MAX_STEPS):
        if not active.any():
            return
        step, intercept_step, slope = _newton_step(X, sign, cost, margin, odds, coef, active)
        margin_step = sign * (X.times(step) + intercept_step)
        step = step.astype(np.float64)
        norm, cross, step_norm = _dots(coef, coef), _dots(coef, step), _dots(step, step)
        length = active.astype(np.float64)
        for _ in range(_MAX_HALVINGS):
            moved = margin + length * margin_step
            lower, odds = _evaluate(moved, cost, norm + length * (2 * cross + length * step_norm))
            too_far = lower > objective * (1 + 1e-14) + _SUFFICIENT_DECREASE * length * slope
            if not too_far.any():
                break
            length[too_far] /= 2
        coef += length * step
        intercept += length * intercept_step
        active &= -slope / 2 > tol * lower
        margin, objective = moved, lower
    warnings.warn(
        f"Logistic regression did not converge in {MAX_STEPS} steps. Scale the features or lower C.",
        ConvergenceWarning,
        stacklevel=2,
    )


def _dots(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", A, B)


def _evaluate(
    margin: np.ndarray, cost: np.ndarray, squared_norm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objective, and the odds of each row's less likely class."""
    odds = np.exp(-np.minimum(np.abs(margin), _MAX_MARGIN))
    loss = np.log1p(odds)
    loss -= np.minimum(margin, 0)
    return _dots(cost, loss) + squared_norm / 2, odds


def _newton_step(
    X: Rows,
    sign: np.ndarray,
    cost: np.ndarray,
    margin: np.ndarray,
    odds: np.ndarray,
    coef: np.ndarray,
    active: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The steps in the coefficients and the intercept, and the objective's slope along them."""
    likelier = 1 / (1 + odds)
    residual = cost * likelier
    curvature = residual * odds * likelier
    residual *= np.where(margin > 0, odds, 1)
    residual *= sign
    descent, mean, squares = (aligned_zeros(*coef.shape, X.dtype) for _ in range(3))
    total_residual = np.einsum("ij->j", residual)
    total_curvature = np.maximum(np.einsum("ij->j", curvature), 1e-30)
    curvature = curvature.astype(X.dtype, copy=False)
    X.transposed_times(residual.astype(X.dtype, copy=False), descent)
    X.transposed_times(curvature, mean)
    X.squares_transposed_times(curvature, squares)

    # Eliminating the intercept centres the features on their curvature-weighted mean. That removes
    # the Hessian's largest eigenvalue, and the one direction that has no penalty.
    diagonal = np.maximum(squares - mean * (mean / total_curvature.astype(X.dtype)), 0)
    mean /= total_curvature.astype(X.dtype)
    descent = (descent - coef - mean * total_residual).astype(X.dtype)
    scaling = 1 / (1 + _DIAGONAL_SHARE * diagonal)
    step = _conjugate_gradients(X, curvature, mean, scaling, descent, active)
    centred_step = total_residual / total_curvature
    slope = -_dots(descent, step) - total_residual * centred_step
    return step, centred_step - _dots(mean, step), slope


def _conjugate_gradients(
    X: Rows,
    curvature: np.ndarray,
    mean: np.ndarray,
    scaling: np.ndarray,
    descent: np.ndarray,
    active: np.ndarray,
) -> np.ndarray:
    """Roughly solve ``(I + X̃ᵀ diag(curvature) X̃) step = descent``, where X̃ = X - mean."""
    step, direction, product = (aligned_zeros(*descent.shape, X.dtype) for _ in range(3))
    remainder = descent.copy()
    direction += scaling * remainder
    size = _dots(remainder, direction)
    target = _FORCING**2 * size
    going = active & (size > 0)
    for _ in range(_MAX_CG_STEPS):
        if not going.any():
            break
        product.fill(0)
        X.sandwich(direction, -_dots(mean, direction), curvature, product)
        product += direction
        bend = _dots(direction, product)
        going &= bend > 0
        length = np.divide(size, bend, out=np.zeros_like(size), where=going)
        step += length * direction
        product *= length
        remainder -= product
        scaled = np.multiply(scaling, remainder, out=product)
        previous, size = size, _dots(remainder, scaled)
        going &= size > target
        direction *= np.divide(size, previous, out=np.zeros_like(size), where=going)
        direction += scaled
    return step
