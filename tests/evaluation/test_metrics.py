import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as sk

from icdbench.errors import InputError
from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.catalogue import METRICS, Metric, find_metric
from icdbench.evaluation.measuring import measure
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.scores import Scores

LABELS = ["a", "b", "c"]


def example(seed=0, levels=5, documents=60):
    rng = np.random.default_rng(seed)
    truth = rng.random((documents, 3)) < [0.1, 0.4, 0.8]
    truth[0], truth[1] = True, False
    scores = np.floor((rng.random(truth.shape) + truth / 3) / (4 / 3) * levels) - 1
    predictions = rng.random(truth.shape) < 0.3 + truth / 3
    predictions[2] = True
    return truth, scores, predictions


def scored(truth, scores, predictions):
    rows = np.arange(len(truth))
    key = AnswerKey(sparse.csr_array(truth), rows, LABELS[: truth.shape[1]], False)
    table = key.metrics(Scores(rows, scores, predictions), "test")
    return {(label, metric): value for label, metric, value in table}


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.sampled_from([1, 2, 5, 10**9]))
def test_usual_metrics_match_scikit_learn_with_ties(seed, levels):
    truth, scores, predictions = example(seed, levels)
    ours = scored(truth, scores, predictions)
    for name, function, output in [
        ("auroc", sk.roc_auc_score, scores),
        ("auprc", sk.average_precision_score, scores),
        ("f1", sk.f1_score, predictions),
        ("precision", sk.precision_score, predictions),
        ("recall", sk.recall_score, predictions),
    ]:
        per_label = [ours[label, name] for label in LABELS]
        assert per_label == pytest.approx(function(truth, output, average=None), abs=1e-12)
        for average in ["macro", "micro"]:
            expected = function(truth, output, average=average)
            assert ours["all", f"{name}_{average}"] == pytest.approx(expected, abs=1e-12)
    assert [ours[label, "positives"] for label in LABELS] == list(truth.sum(axis=0))
    assert [ours[label, "predicted"] for label in LABELS] == list(predictions.sum(axis=0))


def test_scores_that_differ_only_in_double_precision_are_not_tied():
    truth = np.array([[False], [True]])
    assert scored(truth, 1 + 1e-12 * truth, truth)["a", "auroc"] == 1


@pytest.mark.parametrize("name", METRICS)
def test_a_weight_is_the_same_as_repeating_a_patient(name):
    arrays = example()
    rng = np.random.default_rng(1)
    groups = rng.permutation(np.arange(60) % 20)
    weights = rng.poisson(1, (20, 70)).astype(np.uint8)
    [(drawn, _)] = measure(Sample.of(*arrays, groups, True), [METRICS[name]], [weights])
    for draw in [0, 33, 69]:
        repeated = (np.repeat(array, weights[groups, draw], axis=0) for array in arrays)
        [(expected, _)] = measure(Sample.of(*repeated, empty_column=True), [METRICS[name]])
        np.testing.assert_allclose(drawn[:, draw], expected[:, 0], atol=1e-12)


def test_pitfall_label_absent_from_a_fold():
    truth, scores, predictions = example()
    truth[:, 2] = False
    ours = scored(truth, scores, predictions)
    without = scored(truth[:, :2], scores[:, :2], predictions[:, :2])
    for name in ["auroc", "auprc", "f1", "precision", "recall"]:
        assert np.isnan(ours["c", name])
        assert ours["all", f"{name}_macro"] == without["all", f"{name}_macro"]
        assert ours["all", f"undefined_{name}_macro"] == 1


def test_a_label_that_is_never_predicted_has_no_precision_but_counts_in_f1():
    truth, scores, predictions = example()
    predictions[:, 0] = False
    ours = scored(truth, scores, predictions)
    assert np.isnan(ours["a", "precision"])
    assert ours["a", "f1"] == 0
    assert ours["all", "undefined_precision_macro"] == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("documents", [0, 1, 5])
@pytest.mark.parametrize("value", [False, True])
def test_one_class_throughout_is_undefined_without_warnings(documents, value):
    truth = np.full((documents, 2), value)
    ours = scored(truth, np.zeros(truth.shape), truth)
    for name in ["auroc_macro", "auroc_micro", "auprc_macro", "auprc_micro", "paper_auroc"]:
        assert np.isnan(ours["all", name])


def test_pitfall_macro_f1_is_the_mean_of_f1s():
    everywhere, once = np.ones(10, bool), np.arange(10) == 0
    truth, predictions = np.column_stack([everywhere, once]), np.column_stack([once, everywhere])
    assert scored(truth, predictions, predictions)["all", "f1_macro"] == pytest.approx(2 / 11)


def test_pitfall_hidden_state_in_metrics():
    arrays = example()
    for array in arrays:
        array.flags.writeable = False
    forwards = measure(Sample.of(*arrays), list(METRICS.values()))
    backwards = measure(Sample.of(*arrays), list(reversed(METRICS.values())))
    np.testing.assert_equal(forwards, backwards[::-1])


def test_a_new_metric_needs_only_a_formula_and_an_entry(monkeypatch):
    def jaccard(tally):
        return tally.hits / (tally.positives + tally.predicted - tally.hits)

    monkeypatch.setitem(METRICS, "jaccard_macro", Metric("macro Jaccard", jaccard, "macro"))
    truth, scores, predictions = example()
    expected = sk.jaccard_score(truth, predictions, average="macro")
    assert scored(truth, scores, predictions)["all", "jaccard_macro"] == pytest.approx(expected)


def test_a_misspelt_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'auroc_macro'"):
        find_metric("auroc-macro")
