"""Comparisons and label counts where labels are many or rare."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from icdbench.evaluation.answer_key import AnswerKey
from icdbench.evaluation.listing import Listing
from icdbench.stats.compare import against_best, compare
from icdbench.stats.macro import MacroLabels, macro_labels

SKILLS = {"all/naive/tfidf/logreg": 1.6, "all/naive/bow/logreg": 0.5}
NEW = ["p_at_5", "p_at_8", "p_at_15", "r_precision", "map", "exact_match", "f1_macro_caml"]


def test_a_pooled_value_ranks_the_models_and_is_the_one_tested(make_run):
    run = make_run(SKILLS, design="cv", rare=30)
    strong, weak = run.cells
    scores = np.zeros(run.truth.shape)
    truth = np.zeros(run.truth.shape, bool)
    truth[run.truth.nonzero()] = True
    for part in run.scores(strong).values():
        scores[part.rows] = part.scores
    present = truth.any(axis=0)

    result = compare(run, strong, weak, "auprc_macro")
    expected = average_precision_score(truth[:, present], scores[:, present])
    assert result.value_a == pytest.approx(expected)
    assert run.main_results("auprc_macro")["value"].iloc[0] == pytest.approx(expected)
    assert (result.test, result.significant) == ("corrected bootstrap t-test over patients", True)
    assert run.ranked(metric="auprc_macro") == [strong, weak]
    assert compare(run, strong, weak, "map").test == "corrected resampled t-test"

    phrase = f"{present.sum()} of 34 labels, on the folds' pooled scores"
    assert macro_labels(run, "auprc_macro").phrase == phrase


def test_the_labels_of_a_macro_value(make_run):
    run = make_run(SKILLS, design="cv")
    assert macro_labels(run, "auroc_macro").phrase == "3 of 4 labels"
    assert macro_labels(run, "f1_macro_caml").phrase == "4 of 4 labels"
    assert macro_labels(run, "map") is None
    assert macro_labels(run, "auroc_macro", "transfer") is None
    assert MacroLabels(19, 19, 17, False).phrase == "17 to 19 of 19 labels in each fold"


@pytest.mark.parametrize("rules", [{}, {"scored_labels": "present"}])
def test_comparisons_score_by_the_runs_rules(make_run, rules):
    run = make_run(SKILLS, rare=30, rules=rules)
    for metric in NEW:
        result = compare(run, *run.cells, metric)
        listed = run.main_results(metric)["value"].tolist()
        assert [result.value_a, result.value_b] == pytest.approx(listed)
        assert result.low <= result.difference <= result.high
    assert against_best(run, "map").worse(run.cells[1])


def test_many_labels_get_no_extra_draws(make_run):
    run = make_run({f"all/naive/tfidf/c{k}": k for k in range(4)}, rare=200)
    assert compare(run, *run.cells[:2], "map").test.endswith("normal tails")


@pytest.mark.parametrize("design", ["cv", "holdout"])
def test_a_metric_that_the_files_lack_is_read_from_the_scores(make_run, monkeypatch, design):
    run = make_run(SKILLS, design)
    expected = compare(run, *run.cells, "map")
    outcome = AnswerKey.outcome_over_seeds
    monkeypatch.setattr(
        AnswerKey, "outcome_over_seeds", lambda *given: outcome(*given, Listing.of_format_1())
    )
    earlier = make_run(SKILLS, design)
    assert earlier.main_results("map").empty
    found = compare(earlier, *earlier.cells, "map")
    assert (found.difference, found.p) == pytest.approx((expected.difference, expected.p))
