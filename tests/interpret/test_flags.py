import numpy as np
import pytest
from scipy.special import expit, logit

from icdbench.interpret.flags import apply_weights, learn_weights


def test_known_log_odds_are_recovered():
    rng = np.random.default_rng(0)
    probabilities = rng.uniform(0.1, 0.9, 20_000)
    kinds = rng.choice(["negated", "history", ""], len(probabilities))
    shift = np.select([kinds == "negated", kinds == "history"], [-2.0, 0.7])
    recorded = rng.random(len(kinds)) < expit(logit(probabilities) + shift + 0.3)
    weights = learn_weights(probabilities, [[kind] for kind in kinds], recorded)
    assert weights == pytest.approx([-2, 0.7, 0, 0.3], abs=0.1)


def test_no_mention_teaches_nothing():
    assert not learn_weights(np.empty(0), [], np.empty(0, bool)).any()


def test_weights_move_only_mentions():
    flags = [["negated", "family"], [], ["negated"]]
    moved = apply_weights(np.array([0.5, 0.5, 0.01]), flags, np.log([1 / 2, 5, 1 / 2, 4]))
    assert moved == pytest.approx([0.5, 0.8, 0.01])
