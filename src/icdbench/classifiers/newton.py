"""Truncated Newton's method for several L2 logistic regressions over the same rows.

Each label minimises ``½‖w‖² + Σ cost · log(1 + exp(∓(x·w + b)))``. The labels are the columns of
every array here. They share each pass over the features, but each has its own step sizes and stops
on its own.

Products run in the features' precision. Coefficients, margins and the objective are float64, so
the next step corrects the rounding of the last.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from icdbench.classifiers.conjugate_gradients import column_dots, conjugate_gradients
from icdbench.classifiers.products import DenseRows, Rows, SparseRows, aligned_zeros

MAX_STEPS = 200
_MAX_CG_STEPS = 500
_MAX_HALVINGS = 30
_FORCING = 0.25  # conjugate gradients stop once the residual has shrunk by this factor
_DIAGONAL_SHARE = 0.05  # of the Hessian's diagonal in the preconditioner; all of it is slower
_ROWS_PER_AXIS = 50
_SUFFICIENT_DECREASE = 0.01
_MAX_MARGIN = 50.0  # beyond it a row's curvature is nil, and would become a slow denormal


def minimise(
    X: Rows, Y: np.ndarray, cost: np.ndarray, coef: np.ndarray, intercept: np.ndarray, tol: float
) -> None:
    """Move ``coef`` (features × labels) and ``intercept`` to the optimum, in place.

    A label is done once a step lowers its objective by less than the share ``tol``. One whose
    cost is all zero is left alone.
    """
    tol = max(tol, float(np.finfo(X.dtype).eps) ** 1.5)  # less is lost in the gradient's rounding
    if isinstance(X, SparseRows):
        _descend(X, Y, cost, coef, intercept, tol, _DIAGONAL_SHARE)
        return
    # Dense embeddings can be so correlated that conjugate gradients crawl. On their principal axes
    # the penalty is the same and the Hessian nearly diagonal. Finding the axes costs about this
    # many passes over X, so it is done only once as many have been spent without them.
    (n_features, n_labels), n = coef.shape, len(Y)
    passes = n_features / n_labels * (1 + 8 * n_features / n)
    if not _descend(X, Y, cost, coef, intercept, tol, _DIAGONAL_SHARE, passes):
        sample = X.X[:: 1 + n // (_ROWS_PER_AXIS * n_features)]
        centred = sample - sample.mean(axis=0)
        axes = np.linalg.eigh((centred.T @ centred).astype(np.float64)).eigenvectors
        rotated = axes.T @ coef
        _descend(DenseRows(X.times(axes.astype(X.dtype))), Y, cost, rotated, intercept, tol, 1.0)
        coef[:] = axes @ rotated


def _descend(
    X: Rows,
    Y: np.ndarray,
    cost: np.ndarray,
    coef: np.ndarray,
    intercept: np.ndarray,
    tol: float,
    diagonal_share: float,
    passes: float = np.inf,
) -> bool:
    """Take Newton steps. False if the allowance of passes over X ran out first."""
    sign = np.where(Y, np.int8(1), np.int8(-1))
    active = cost.max(axis=0) > 0
    margin = sign * (X.times(coef.astype(X.dtype)) + intercept)
    objective, odds = _evaluate(margin, cost, column_dots(coef, coef))
    for _ in range(MAX_STEPS):
        residual, curvature = _derivatives(margin, odds, cost, sign)
        step, intercept_step, slope, spent = _newton_step(
            X, residual, curvature, coef, active, diagonal_share
        )
        margin_step = sign * (X.times(step) + intercept_step)
        step = step.astype(np.float64, copy=False)
        norm, cross, step_norm = (
            column_dots(coef, coef),
            column_dots(coef, step),
            column_dots(step, step),
        )
        length = active.astype(np.float64)
        for _ in range(_MAX_HALVINGS):
            moved = margin + length * margin_step
            lower, odds = _evaluate(moved, cost, norm + length * (2 * cross + length * step_norm))
            too_far = lower > objective * (1 + 1e-14) + _SUFFICIENT_DECREASE * length * slope
            if not too_far.any():
                break
            length[too_far] /= 2
        else:  # rounding has left these labels no way down
            length[too_far], active[too_far] = 0, False
        coef += length * step
        intercept += length * intercept_step
        active &= -slope / 2 > tol * lower
        margin, objective, passes = moved, lower, passes - spent
        if not active.any() or passes < 0:
            return not active.any()
    warnings.warn(
        f"Logistic regression has not converged in {MAX_STEPS} steps. Scale X or lower C.",
        ConvergenceWarning,
        stacklevel=2,
    )
    return True


def _evaluate(
    margin: np.ndarray, cost: np.ndarray, squared_norm: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objective, and the odds of each row's less likely class."""
    odds = np.exp(-np.minimum(np.abs(margin), _MAX_MARGIN))
    loss = np.log1p(odds)
    loss -= np.minimum(margin, 0)
    return column_dots(cost, loss) + squared_norm / 2, odds


def _derivatives(
    margin: np.ndarray, odds: np.ndarray, cost: np.ndarray, sign: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Minus the first derivative of each row's loss in its log-odds, and the second."""
    likelier = 1 / (1 + odds)
    residual = cost * likelier
    curvature = residual * odds * likelier
    residual *= np.where(margin > 0, odds, 1)
    residual *= sign
    return residual, curvature


def _newton_step(
    X: Rows,
    residual: np.ndarray,
    curvature: np.ndarray,
    coef: np.ndarray,
    active: np.ndarray,
    diagonal_share: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The steps in coefficients and intercept, the slope along them, and the passes spent."""
    descent, mean, squares = (aligned_zeros(coef.shape, X.dtype) for _ in range(3))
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
    scaling = 1 / (1 + diagonal_share * diagonal)
    product = aligned_zeros(coef.shape, X.dtype)

    def hessian_times(direction: np.ndarray) -> np.ndarray:
        """``(I + X̃ᵀ diag(curvature) X̃) direction``, where X̃ = X - mean."""
        product.fill(0)
        X.sandwich(direction, -column_dots(mean, direction), curvature, product)
        return np.add(product, direction, out=product)

    step, passes = conjugate_gradients(
        hessian_times, descent, _FORCING, _MAX_CG_STEPS, scaling, active
    )
    centred_step = total_residual / total_curvature
    slope = -column_dots(descent, step) - total_residual * centred_step
    return step, centred_step - column_dots(mean, step), slope, passes
