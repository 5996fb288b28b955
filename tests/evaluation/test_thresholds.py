import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import f1_score

from icdbench.evaluation.scores import Scores
from icdbench.evaluation.thresholds import TUNING, apply_thresholds, best_threshold, tune_thresholds

GROUPS = np.arange(120) // 2


def problem(seed=0, levels=1000):
    random = np.random.default_rng(seed)
    truth = random.random((120, 5)) < 0.2
    return truth, np.round((0.3 * truth + random.random(truth.shape)) * levels) / levels / 4


def split(scores, **rows):
    return {name: Scores(r, scores[r], scores[r] > 0.5) for name, r in rows.items()}


@given(st.integers(0, 1000), st.sampled_from([1, 4, 1000]), st.sampled_from(["f4", "f8"]))
def test_no_threshold_gives_a_higher_micro_f1(seed, levels, dtype):
    truth, scores = problem(seed, levels)
    truth, scores = truth[:12], scores[:12].astype(dtype)
    parts = split(scores, a=np.arange(5), b=np.arange(5, 12))
    best = best_threshold(sparse.csr_array(truth), list(parts.values()))
    found = f1_score(truth, scores > np.float64(best), average="micro")
    for value in np.unique(scores[truth]):
        assert f1_score(truth.ravel(), scores.ravel() >= value) <= found + 1e-12


DESIGNS = {
    "fold-1": {"fold-1": np.arange(40), "fold-2": np.arange(40, 80), "test": np.arange(80, 120)},
    "test": {"validation": np.arange(40, 120), "test": np.arange(40)},
    "validation": {TUNING: np.arange(40, 120), "validation": np.arange(40)},
}


@pytest.mark.parametrize("name", DESIGNS)
def test_a_splits_own_labels_never_reach_its_threshold(name):
    truth, scores = problem()
    splits = split(scores, **DESIGNS[name])

    def threshold(flipped):
        changed = truth.copy()
        changed[flipped] ^= True
        return tune_thresholds(sparse.csr_array(changed), GROUPS, splits)[name]

    assert threshold([]) == threshold(np.arange(40)) != threshold(np.arange(40, 80))


def test_each_half_of_validation_takes_the_other_halfs_threshold():
    truth, scores = problem()
    splits = split(scores, validation=np.arange(120))
    half = GROUPS % 2 == 0

    def predictions(labels):
        thresholds = tune_thresholds(sparse.csr_array(labels), GROUPS, splits)
        return apply_thresholds(splits, thresholds, GROUPS)["validation"].predictions

    before, after = predictions(truth), predictions(truth ^ half[:, None])
    assert np.array_equal(before[half], after[half])
    assert not np.array_equal(before[~half], after[~half])
