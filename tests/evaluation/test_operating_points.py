import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import precision_score, recall_score

from icdbench.evaluation.operating_points import THRESHOLDS, Counts
from icdbench.evaluation.suggestions import ranked_pairs, relation

LABELS = 5
NO_CONFLICTS = sparse.csr_array((LABELS, LABELS), dtype=bool)


def calibrated(documents, seed):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.3, 0.8, (documents, LABELS))
    return scores, rng.random(scores.shape) < scores


def counts_of(scores, truth):
    return Counts.of(scores, sparse.csr_array(truth), NO_CONFLICTS)


def test_blocks_add_up_to_scikit_learns_precision_and_recall():
    scores, truth = calibrated(400, 0)
    counts = counts_of(scores[:150], truth[:150]) + counts_of(scores[150:], truth[150:])
    for place in (0, 240, 800):
        predicted = scores >= THRESHOLDS[place]
        assert counts.precision[place] == precision_score(truth, predicted, average="micro")
        assert counts.recall[place] == recall_score(truth, predicted, average="micro")
        assert counts.per_document[place] == predicted.sum(axis=1).mean()


@pytest.mark.parametrize("asked", [0.6, 0.9])
def test_a_chosen_threshold_gives_that_precision_on_other_rows(asked):
    place = counts_of(*calibrated(4000, 1)).place_for(asked)
    assert counts_of(*calibrated(4000, 2)).precision[place] == pytest.approx(asked, abs=0.025)


def test_a_lucky_few_reach_no_high_precision_and_a_gap_is_cut_in_the_middle():
    truth = np.eye(5, dtype=bool)
    counts = counts_of(np.where(truth, 0.9, 0.1), truth)
    assert counts.place_for(0.9) is None
    assert THRESHOLDS[counts.place_for(0.15)] == pytest.approx(0.5, abs=0.01)


def test_of_two_codes_that_conflict_only_the_likelier_is_taken():
    scores = np.array([[0.6, 0.7, 0.9, 0.8, 0.1], [0, 0, 0, 0.3, 0.4]])
    conflicting = relation(np.array([[0, 1], [1, 0], [2, 3], [3, 2]]), LABELS)
    assert ranked_pairs(scores, conflicting).labels.tolist() == [2, 1, 4, 4, 3]
    assert ranked_pairs(scores, conflicting, top=2).labels.tolist() == [2, 1, 4, 3]
    assert ranked_pairs(scores, conflicting, threshold=0.4).rows.tolist() == [0, 0, 1]
    assert ranked_pairs(scores, NO_CONFLICTS, top=2).labels.tolist() == [2, 3, 4, 3]
