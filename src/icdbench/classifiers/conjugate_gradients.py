"""Conjugate gradients for many linear systems that share their matrix products."""

from collections.abc import Callable

import numpy as np

from icdbench.classifiers.products import aligned_zeros


def column_dots(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The dot product of each column of A with the same column of B."""
    return np.einsum("ij,ij->j", A, B)


def conjugate_gradients(
    multiply: Callable[[np.ndarray], np.ndarray],
    target: np.ndarray,
    tolerance: float,
    max_passes: int,
    scaling: np.ndarray | float = 1.0,
    active: np.ndarray | bool = True,
) -> tuple[np.ndarray, int]:
    """Roughly solve ``multiply(solution) = target``, each column on its own.

    Parameters
    ----------
    multiply : callable
        Applies a positive definite matrix to each column. Its result is overwritten.
    target : ndarray of shape (unknowns, systems)
    tolerance : float
        A system is done once its residual has shrunk by this factor.
    max_passes : int
    scaling : ndarray like target, optional
        The inverse of a diagonal preconditioner.
    active : ndarray of bool, optional
        The systems to solve. The others' solutions are zero.

    Returns
    -------
    solution, passes
    """
    solution, direction = (aligned_zeros(target.shape, target.dtype) for _ in range(2))
    residual = target.copy()
    direction += scaling * residual
    size = column_dots(residual, direction)
    enough = tolerance**2 * size
    going = active & (size > 0)
    passes = 0
    while going.any() and passes < max_passes:
        passes += 1
        product = multiply(direction)
        bend = column_dots(direction, product)
        going &= bend > 0
        length = np.divide(size, bend, out=np.zeros_like(size), where=going)
        solution += length * direction
        product *= length
        residual -= product
        scaled = np.multiply(scaling, residual, out=product)
        previous, size = size, column_dots(residual, scaled)
        going &= size > enough
        direction *= np.divide(size, previous, out=np.zeros_like(size), where=going)
        direction += scaled
    return solution, passes
