import numpy as np
import pytest

from icdbench.audit.flags import furthest_from_record
from icdbench.audit.ranking import Cut, shortlist


@pytest.mark.parametrize("tied", [False, True])
def test_the_shortlist_is_bounded_and_holds_the_best_of_each_finding(tied):
    rng = np.random.default_rng(0)
    probabilities = rng.random((20_000, 10)).round(1 if tied else 12)
    recorded = rng.random(probabilities.shape) < 0.2
    chosen = np.zeros_like(recorded)
    chosen[tuple(shortlist(probabilities, probabilities, recorded, Cut.of(50, None)).T)] = True
    assert 50 < (chosen & recorded).sum() == (chosen & ~recorded).sum() < 500
    assert probabilities[chosen & ~recorded].min() >= probabilities[~chosen & ~recorded].max()
    assert probabilities[chosen & recorded].max() <= probabilities[~chosen & recorded].min()


def test_a_pair_that_a_flag_could_lift_over_the_lowest_score_is_shortlisted():
    probabilities, recorded = np.array([[0.6, 0.3, 0.6, 0.9]]), np.array([[0, 0, 1, 1]], bool)
    furthest = furthest_from_record(probabilities, recorded, np.log([4, 1 / 8, 1, 1]))
    assert shortlist(probabilities, furthest, recorded, Cut.of(None, 0.8)).tolist() == [
        [0, 0],
        [0, 2],
    ]
