"""The model confidence set of Hansen, Lunde and Nason (2011), with the range statistic.

While some pair of the remaining models differs by more than the largest chance difference among
them would, the loser of that pair leaves. Models that have left no longer count against the rest,
and near copies count as little more than one, which is where it gains on Holm's method.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtri

from icdbench.evaluation.bootstrap import Resampled
from icdbench.stats.differences import ROUNDING, Difference, bootstrap_t, corrected_bootstrap_t


def pair_tests(
    estimates: Sequence[Resampled], folds: int = 1, by_fold: Sequence[np.ndarray] | None = None
) -> dict[tuple[int, int], Difference]:
    """The test of models i and j, for each i < j.

    Parameters
    ----------
    estimates : sequence of Resampled
        All made with the same draws.
    folds : int
        How many there were under cross-validation.
    by_fold : sequence of ndarray, optional
        Each model's value in each fold, where the estimates are means over folds.
    """
    tests: dict[tuple[int, int], Difference] = {}
    for i, j in combinations(range(len(estimates)), 2):
        if folds == 1:
            tests[i, j] = bootstrap_t(estimates[i], estimates[j])
        else:
            apart = None if by_fold is None else by_fold[i] - by_fold[j]
            tests[i, j] = corrected_bootstrap_t(estimates[i], estimates[j], folds, apart)
    return tests


def confidence_set(
    estimates: Sequence[Resampled], differences: Mapping[tuple[int, int], Difference], seed: int = 0
) -> np.ndarray:
    """For each model, the p-value of the hypothesis that it is among the best.

    Parameters
    ----------
    estimates : sequence of Resampled
        Best first, and all made with the same draws.
    differences : mapping
        Their `pair_tests`.
    seed : int
        Of the draws that stand for the luck of the models' seeds.

    Returns
    -------
    ndarray
        With chance 1 - alpha, every truly best model has a value of at least alpha. None is below
        the unadjusted p-value against the leader, so a model that leaves is worse than the leader.
    """
    count = len(estimates)
    p = np.ones((count, count))
    for (better, worse), difference in differences.items():
        p[better, worse] = difference.p
    p = np.nan_to_num(p, nan=1.0)
    # Tests differ in their degrees of freedom, so they are put on the normal scale.
    order, statistics = _eliminate(-ndtri(p / 2))
    largest = _largest_by_chance(_errors(estimates, seed)[order])
    as_large = np.count_nonzero(largest >= statistics[:, np.newaxis] - ROUNDING, axis=1)
    adjusted = np.empty(count)
    adjusted[order] = np.maximum.accumulate((as_large + 1) / (largest.shape[1] + 1))
    return np.maximum(adjusted, p[0])


def _eliminate(z: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The order in which models would leave, and by how much each is beaten when it does."""
    remaining, order, statistics = list(range(len(z)))[::-1], [], []
    while remaining:
        beaten_by = z[np.ix_(remaining, remaining)].max(axis=0)
        statistics.append(beaten_by.max())
        order.append(remaining.pop(int(beaten_by.argmax())))
    return order, np.array(statistics)


def _errors(estimates: Sequence[Resampled], seed: int) -> np.ndarray:
    """Models × draws, where a draw without a value has no error."""
    random = np.random.default_rng(seed)
    errors = np.zeros((len(estimates), len(estimates[0].draws)))
    for row, estimate in zip(errors, estimates, strict=True):
        row[~np.isnan(estimate.draws)] = estimate.errors()
        if estimate.seed_luck:
            row += random.normal(scale=estimate.seed_luck.beyond_draws**0.5, size=len(row))
    return errors


def _largest_by_chance(errors: np.ndarray) -> np.ndarray:
    """For each model and draw, the largest studentised error among it and the models after it."""
    largest = np.zeros(errors.shape)
    for model in reversed(range(len(errors) - 1)):
        apart = errors[model] - errors[model + 1 :]
        spread = apart.std(axis=1, keepdims=True)
        studentised = np.abs(apart) / np.where(spread > ROUNDING, spread, np.inf)
        largest[model] = np.maximum(largest[model + 1], studentised.max(axis=0))
    return largest
