"""Blocks, pooled folds, the rows that are kept, and the micro ranking of very many pairs."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics as sk

from icdbench.evaluation import draws, pooling, sample
from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.bootstrap import bootstrap
from icdbench.evaluation.catalogue import METRICS
from icdbench.evaluation.listing import Listing
from icdbench.evaluation.sample import Sample
from icdbench.evaluation.scores import Scores

FOLDS = ["fold-1", "fold-2", "fold-3"]
MICRO = [METRICS["auroc_micro"], METRICS["auprc_micro"]]


def long_tail(documents, labels, commonest=1.0):
    rng = np.random.default_rng(0)
    truth = rng.random((documents, labels)) < commonest / np.arange(2, labels + 2)
    scores = 2 * truth + rng.normal(size=truth.shape) + rng.normal(0, 0.3, (documents, 1))
    return truth, scores.astype(np.float32)


def task(truth, scores, names, empty_column=False, **rules):
    labels = [f"c{column}" for column in range(truth.shape[1])]
    rows = np.arange(len(truth))
    key = AnswerKey(sparse.csr_array(truth), rows // 2, labels, empty_column, **rules)
    parts = zip(names, np.array_split(rows, len(names)), strict=True)
    return key, {name: Scores(part, scores[part], scores[part] > 1.5) for name, part in parts}


def tables(outcome):
    results = {row[2:5]: row[5] for row in outcome.results}
    assert len(results) == len(outcome.results)
    return results, {row[:3]: row[3:] for row in outcome.intervals}


def first_order(monkeypatch):
    monkeypatch.setattr(pooling, "EXACT_LABELS", 0)
    monkeypatch.setattr(pooling, "EXACT_PAIRS", 0)


def test_macro_values_are_of_the_pooled_scores_where_a_fold_lacks_a_label():
    truth, scores = long_tail(120, 80)
    key, splits = task(truth, scores, FOLDS)
    results, intervals = tables(key.outcome(splits, 200, 0))
    present = truth.any(axis=0)
    for name, function, output in [
        ("auprc_macro", sk.average_precision_score, scores),
        ("f1_macro", sk.f1_score, scores > 1.5),
    ]:
        expected = function(truth[:, present], output[:, present], average="macro")
        value, low, high, _ = intervals["cv", "all", name]
        assert results["cv", "all", name] == value == pytest.approx(expected)
        assert 0.3 < (value - low) / (high - low) < 0.7
        assert results["cv", "all", f"labels_{name}"] == present.sum() < 80
        assert ("fold-1", "all", name) not in results
    assert results["cv", "c0", "positives"] == truth[:, 0].sum()
    by_fold = [results[fold, "all", "map"] for fold in FOLDS]
    assert intervals["cv", "all", "map"][0] == pytest.approx(np.mean(by_fold))


def test_pooled_auroc_counts_the_pairs_within_folds():
    truth, scores = long_tail(120, 80)
    key, splits = task(truth, scores, FOLDS)
    results, intervals = tables(key.outcome(splits, 200, 0))
    expected = []
    for column in np.flatnonzero(truth.any(axis=0)):
        folds = [(truth[part.rows, column], part.scores[:, column]) for part in splits.values()]
        folds = [fold for fold in folds if fold[0].any()]
        pairs = [positive.sum() * (~positive).sum() for positive, _ in folds]
        expected.append(np.average([sk.roc_auc_score(*fold) for fold in folds], weights=pairs))
        assert results["cv", f"c{column}", "auroc"] == pytest.approx(expected[-1])
    assert results["cv", "all", "auroc_macro"] == pytest.approx(np.mean(expected))

    for shift, part in enumerate(splits.values()):
        part.scores[:] += 8 * shift
    _, shifted = tables(key.outcome(splits, 200, 0))
    assert shifted["cv", "all", "auroc_macro"] == pytest.approx(
        intervals["cv", "all", "auroc_macro"]
    )


def test_predicting_the_training_frequencies_is_chance_under_pooling():
    truth, scores = long_tail(120, 80)
    key, splits = task(truth, scores, FOLDS)
    for part in splits.values():
        part.scores[:] = np.delete(truth, part.rows, axis=0).mean(axis=0)
    _, intervals = tables(key.outcome(splits, 200, 0))
    assert intervals["cv", "all", "auroc_macro"][:3] == (0.5, 0.5, 0.5)


def test_folds_stay_apart_where_each_has_every_label():
    truth, scores = long_tail(300, 4)
    key, splits = task(truth, scores, FOLDS)
    results, intervals = tables(key.outcome(splits, 0, 0))
    by_fold = [sk.roc_auc_score(truth[part.rows], part.scores) for part in splits.values()]
    assert intervals["cv", "all", "auroc_macro"][0] == pytest.approx(np.mean(by_fold))
    pooled = {metric.split("_", 1)[1] for split, _, metric in results if split == "cv"}
    assert pooled == {"macro", "precision_macro"}

    truth[:100, 0] = True  # no negative in one fold
    key, splits = task(truth, scores, FOLDS)
    assert "auroc_macro" in key.pooled_metrics([part.rows for part in splits.values()])


def test_the_19_groups_and_format_1_keep_the_mean_over_folds():
    truth, scores = long_tail(30, 19)
    by_fold = []
    for rows in np.split(np.arange(30), 3):
        present = truth[rows].any(axis=0)
        by_fold.append(sk.roc_auc_score(truth[rows][:, present], scores[rows][:, present]))
    for is_groups, layout in [(True, None), (False, Listing.of_format_1())]:
        key, splits = task(truth, scores, FOLDS, is_groups)
        _, intervals = tables(key.outcome(splits, 0, 0, layout))
        assert intervals["cv", "all", "auroc_macro"][0] == pytest.approx(np.mean(by_fold))


def test_each_pooled_fold_keeps_its_own_missed_labels():
    truth, scores = long_tail(120, 80)
    key, splits = task(truth, scores, FOLDS, missed={"fold-1": np.array([0])})
    results, _ = tables(key.outcome(splits, 0, 0))
    assert results["cv", "c0", "predicted"] == (scores[40:, 0] > 1.5).sum()


@pytest.mark.parametrize(
    ("names", "by_label", "with_intervals"),
    [
        (["validation", "test"], {"test"}, {"test"}),
        (["validation"], {"validation"}, {"validation"}),
        ([*FOLDS, "test", "transfer"], {"cv", "transfer"}, {"cv", "test", "transfer"}),
    ],
)
def test_many_labels_are_listed_once_and_without_intervals(names, by_label, with_intervals):
    key, splits = task(*long_tail(60, 201), names, only_present=True)
    results, intervals = tables(key.outcome(splits, 10, 0))
    assert {split for split, label, _ in results if label != "all"} == by_label
    assert sum(label != "all" for _, label, _ in results) == 7 * 201 * len(by_label)
    assert {row[:2] for row in intervals} == {(split, "all") for split in with_intervals}


def test_one_value_is_that_of_the_table():
    key, splits = task(*long_tail(60, 30), ["test"], missed={"test": np.array([1])})
    for label, metric, value in key.metrics(splits["test"], "test"):
        if label == "all" and metric in METRICS:
            assert key.value(splits["test"], "test", metric) == value


@pytest.mark.parametrize("names", [FOLDS, ["test"]])
def test_the_size_of_blocks_changes_nothing(monkeypatch, names):
    truth, scores = long_tail(90, 40)
    key, splits = task(truth, scores.round(1), names, only_present=True)
    whole = tables(key.outcome(splits, 300, 0))
    monkeypatch.setattr(sample, "LABELS_AT_ONCE", 7)
    monkeypatch.setattr(sample, "PAIRS_AT_ONCE", 300)
    monkeypatch.setattr(draws, "KEPT_BYTES", 0)
    for found, expected in zip(tables(key.outcome(splits, 300, 0)), whole, strict=True):
        assert list(found) == list(expected)
        np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=1e-12)


@pytest.mark.parametrize("digits", [-1, 0, 1, 7])
def test_micro_values_stay_exact_without_the_ranking(monkeypatch, overall, digits):
    first_order(monkeypatch)
    monkeypatch.setattr(sample, "PAIRS_AT_ONCE", 1000)
    truth, scores = long_tail(100, 60)
    scores = scores.round(digits)
    ours = overall(truth, scores, missed={"test": np.array([3])})
    scores[:, 3] = -99
    pairs = truth.ravel(), scores.ravel()
    assert ours["auroc_micro"] == pytest.approx(sk.roc_auc_score(*pairs), abs=1e-12)
    assert ours["auprc_micro"] == pytest.approx(sk.average_precision_score(*pairs), abs=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [False, True])
def test_first_order_draws_of_one_class_are_undefined(monkeypatch, value):
    first_order(monkeypatch)
    truth = np.full((4, 3), value)
    for estimate in bootstrap([Sample.of(truth, np.eye(4, 3), truth, np.arange(4))], MICRO, 5, 0):
        assert np.isnan([estimate.value, *estimate.draws]).all()


@pytest.mark.parametrize(("documents", "labels", "digits"), [(2000, 500, 7), (250, 2000, 0)])
def test_first_order_draws_agree_with_the_exact_bootstrap(monkeypatch, documents, labels, digits):
    truth, scores = long_tail(documents, labels)
    pairs = Sample.of(truth, scores.round(digits), truth, np.arange(documents) * 3 // 4)
    exact = bootstrap([pairs], MICRO, 1000, 0)
    first_order(monkeypatch)
    for ours, expected in zip(bootstrap([pairs], MICRO, 1000, 0), exact, strict=True):
        width = np.ptp(expected.interval())
        assert ours.interval() == pytest.approx(expected.interval(), abs=0.03 * width)
        assert np.corrcoef(ours.draws, expected.draws)[0, 1] > 0.995


def test_read_only_scores_on_disk_are_never_held_whole(monkeypatch, tmp_path):
    monkeypatch.setattr(sample, "LABELS_AT_ONCE", 32)
    monkeypatch.setattr(sample, "PAIRS_AT_ONCE", 50_000)
    truth, scores = long_tail(2500, 2000)
    key, splits = task(truth, scores, ["test"])
    np.save(tmp_path / "scores.npy", scores)
    splits["test"] = splits["test"]._replace(scores=np.load(tmp_path / "scores.npy", mmap_mode="r"))
    expected = key.outcome(splits, 5, 0).intervals  # and the kernels are compiled
    tracemalloc.start()
    try:
        assert key.outcome(splits, 5, 0).intervals == expected
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < scores.nbytes / 2
