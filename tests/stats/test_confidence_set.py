"""The model confidence set: its level and power, and a case that has an exact answer."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.model_tests import Design, false_marks, true_marks
from icdbench.evaluation.bootstrap import Resampled, over_seeds
from icdbench.stats.confidence_set import confidence_set, pair_tests

SMALL = {"models": 4, "patients": 200, "draws": 200}


def p_values(values, errors):
    estimates = [Resampled(value, value + row) for value, row in zip(values, errors, strict=True)]
    return confidence_set(estimates, pair_tests(estimates))


def test_independent_models_follow_the_studentised_range():
    errors = np.random.default_rng(0).normal(size=(5, 40_000))
    found = p_values([3.5, 3, 2, 0, -1], errors)
    expected = [stats.studentized_range.sf(*step, np.inf) for step in [(3.5, 4), (4.5, 5)]]
    assert found[3:] == pytest.approx(expected, rel=0.1)
    assert found[0] == 1


def test_near_copies_cost_no_power():
    errors = np.random.default_rng(0).normal(size=(2, 10_000))
    alone = p_values([3, 0], errors)
    assert alone[1] == pytest.approx(2 * stats.norm.sf(3 / 2**0.5), abs=0.005)
    assert p_values([3] + [0] * 20, errors[[0] + [1] * 20])[1:] == pytest.approx(alone[1])


@pytest.mark.parametrize("seed_sd", [0, 1, 5])
def test_intervals_cover_the_mean_over_all_seeds(seed_sd):
    """A mean over 50 patients, each with an effect that is shared and one for each seed."""
    random = np.random.default_rng(0)
    covered = []
    for _ in range(1000):
        values = random.normal(size=50) + random.normal(size=(5, 50))
        values += random.normal(scale=seed_sd / 50**0.5, size=(5, 1))
        drawn = random.integers(50, size=(200, 50))
        fits = [Resampled(fit.mean(), fit[drawn].mean(axis=1)) for fit in values]
        low, high = over_seeds(fits).interval()
        covered.append(low <= 0 <= high)
    assert 0.93 <= np.mean(covered) <= 0.97


def test_the_level_holds_with_seeds_where_one_seed_each_misleads():
    by_set, by_holm = false_marks(Design(1, seeds=5, **SMALL), 150)
    assert by_set <= 0.08 < by_holm


def test_three_folds_keep_the_level_and_find_more_than_holm():
    assert false_marks(Design(3, **SMALL), 100)[0] <= 0.05
    by_set, by_holm = true_marks(Design(3, strength=0.8, **SMALL), 50)
    assert by_set > 3 * by_holm
