import numpy as np
import pandas as pd
import pytest

from icdbench.audit.ranking import Cut, rank, shortlist
from icdbench.interpret.flags import NO_WEIGHTS


def pairs_of(probabilities, recorded):
    findings = np.where(recorded, "unsupported", "missing")
    columns = {"probability": probabilities, "finding": findings, "label": 0, "doubt": 0.0}
    return pd.DataFrame(columns).reset_index(names="row")


@pytest.mark.parametrize("tied", [False, True])
def test_the_shortlist_is_bounded_and_holds_the_best_of_each_finding(tied):
    rng = np.random.default_rng(0)
    probabilities = rng.random(20_000).round(1 if tied else 12)
    recorded = rng.random(len(probabilities)) < 0.2
    chosen = np.zeros_like(recorded)
    chosen[shortlist(pairs_of(probabilities, recorded), NO_WEIGHTS, Cut.of(50, None))["row"]] = True
    assert 50 < (chosen & recorded).sum() == (chosen & ~recorded).sum() < 500
    assert probabilities[chosen & ~recorded].min() >= probabilities[~chosen & ~recorded].max()
    assert probabilities[chosen & recorded].max() <= probabilities[~chosen & recorded].min()


def test_a_pair_that_a_flag_could_lift_over_the_lowest_score_is_shortlisted():
    pairs = pairs_of([0.6, 0.3, 0.6, 0.9], [False, False, True, True])
    assert shortlist(pairs, np.log([4, 1 / 8, 1, 1]), Cut.of(None, 0.8))["row"].tolist() == [0, 2]


def test_a_rare_code_gets_the_benefit_of_the_doubt():
    pairs = pairs_of([0.0, 0.02, 0.45], [True] * 3).assign(doubt=[0.1, 0.001, 0.1])
    assert rank(pairs, Cut.of(None, None))["row"].tolist() == [1, 0]
