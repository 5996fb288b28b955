"""P@k, R-precision, MAP, exact match and CAML's macro F1, and the rules for which labels count."""

import json
import os
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

RANX_NAMES = {
    "p_at_5": "precision@5",
    "p_at_8": "precision@8",
    "p_at_15": "precision@15",
    "r_precision": "r-precision",
    "map": "map",
}
RANX = """
import json, sys
from ranx import Qrels, Run, evaluate
names, cases = json.load(sys.stdin)
json.dump([evaluate(Qrels(gold), Run(ranked), names) for gold, ranked in cases], sys.stdout)
"""


def example(seed, documents=12):
    """Untied scores, and at least one gold label in each document."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, 40)
    truth = rng.random((documents, labels)) < rng.random(labels) ** 3
    truth[np.arange(documents), rng.integers(labels, size=documents)] = True
    return truth, rng.normal(size=truth.shape) + truth


def test_the_two_conventions_of_f1_by_hand(overall):
    gold, predicted = [[1, 0, 0], [1, 1, 0]], [[1, 1, 1], [0, 1, 0]]
    caml, edin = overall(gold, predicted), overall(gold, predicted, only_present=True)
    assert (caml["f1_macro_caml"], caml["f1_micro"]) == pytest.approx((1 / 2, 4 / 7))
    assert (edin["f1_macro"], edin["f1_micro"]) == pytest.approx((2 / 3, 2 / 3))
    assert (caml["labels_f1_macro_caml"], edin["labels_f1_macro"]) == (3, 2)


def test_map_keeps_the_order_of_the_scores(overall):
    # Gold {a, b}, ranked z, a, b.
    assert overall([[1, 1, 0]], [[2, 1, 3]])["map"] == pytest.approx(7 / 12)


def test_a_document_without_gold_counts_in_precision_and_exact_match_only(overall):
    ours = overall([[1, 1, 0], [0, 0, 0]], [[0.9, 0.8, 0], [0.1, 0.2, 0.3]])
    assert ours["p_at_5"] == pytest.approx((2 / 5 + 0) / 2)
    assert (ours["map"], ours["r_precision"], ours["exact_match"]) == (1, 1, 1)
    assert (ours["undefined_map"], ours["undefined_p_at_5"]) == (1, 0)


def test_agreement_with_ranx_with_and_without_unranked_gold(overall):
    cases, ours = [], []
    for seed in range(60):
        truth, scores = example(seed)
        columns = np.arange(truth.shape[1])
        missed = columns[1::3] if seed % 2 else columns[:0]
        gold, ranked = {}, {}
        for row in range(len(truth)):
            gold[f"d{row}"] = {f"c{column}": 1 for column in columns[truth[row]]}
            ranked[f"d{row}"] = {f"c{c}": scores[row, c] for c in np.setdiff1d(columns, missed)}
        cases.append((gold, ranked))
        ours.append(overall(truth, scores, missed={"test": missed}))
    # ranx would take far longer to compile than to run.
    answer = subprocess.run(
        [sys.executable, "-c", RANX],
        input=json.dumps([list(RANX_NAMES.values()), cases]),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    for found, expected in zip(ours, json.loads(answer.stdout), strict=True):
        for name, theirs in RANX_NAMES.items():
            assert found[name] == pytest.approx(expected[theirs], abs=1e-12)


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_agreement_with_scikit_learn(overall, seed):
    truth, scores = example(seed)
    predictions = np.where(np.arange(len(truth))[:, np.newaxis] % 3, scores > 1, truth)
    ours = overall(truth, scores, predictions)
    assert ours["map"] == pytest.approx(
        sk.average_precision_score(truth, scores, average="samples")
    )
    assert ours["exact_match"] == pytest.approx(sk.accuracy_score(truth, predictions))
    precision = sk.precision_score(truth, predictions, average="macro", zero_division=0)
    recall = sk.recall_score(truth, predictions, average="macro", zero_division=0)
    assert ours["f1_macro_caml"] == pytest.approx(2 * precision * recall / (precision + recall))


@settings(max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2)), min_size=6, max_size=6))
def test_ties_give_the_mean_over_every_order(overall, labels):
    truth, scores = np.array(labels).T
    tie_breaks = np.array(list(permutations(range(6)))) / 10
    every_order = overall(np.tile(truth, (len(tie_breaks), 1)), scores + tie_breaks)
    tied = overall([truth], [scores])
    for name in RANX_NAMES:
        assert tied[name] == pytest.approx(every_order[name], nan_ok=True)


def test_constant_scores_earn_what_guessing_does(overall):
    truth = np.arange(100)[np.newaxis] < 10
    for columns in (truth, truth[:, ::-1]):
        ours = overall(columns, np.ones(truth.shape))
        assert (ours["p_at_8"], ours["r_precision"]) == pytest.approx((0.1, 0.1))


def test_a_missed_label_earns_nothing_and_takes_no_place(overall):
    truth, scores = [[1, 1, 0, 0]], [[0.9, 0.7, 0.8, 0.1]]
    ours = overall(truth, scores, missed={"test": np.array([0, 2])})
    for name in ("map", "r_precision", "recall_micro", "recall_macro"):
        assert ours[name] == 1 / 2
    assert (ours["p_at_5"], ours["precision_micro"], ours["exact_match"]) == (1 / 5, 1, 0)
    assert overall(truth, scores, missed={"validation": np.array([0, 2])})["recall_micro"] == 1


def test_only_present_is_the_same_as_deleting_the_absent_labels(overall):
    truth, scores = example(0)
    absent = np.arange(truth.shape[1]) % 7 > 0
    for columns in (absent, ~absent):  # far apart, and close together
        lacking = truth & ~columns
        present = lacking.any(axis=0)
        expected = overall(lacking[:, present], scores[:, present])
        np.testing.assert_equal(overall(lacking, scores, only_present=True), expected)
        assert overall(lacking, scores)["map"] < expected["map"]


@pytest.mark.filterwarnings("error")
def test_only_present_on_a_split_with_no_label_at_all(overall):
    ours = overall(np.zeros((3, 2)), np.ones((3, 2)), only_present=True)
    assert np.isnan([ours["map"], ours["f1_micro"], ours["auroc_macro"]]).all()
