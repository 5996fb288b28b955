"""What `Run` offers to a notebook, on the stored format-1 run."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from icdbench.errors import InputError
from icdbench.runs.names import named
from icdbench.runs.records import Cell


def macro_auroc(run, model, split):
    rows, scores, _ = run.scores(model)[split]
    return roc_auc_score(run.truth[rows], scores)


def test_the_leaderboard_is_sorted_and_its_names_give_the_scores_behind_it(stored):
    board = stored.leaderboard
    assert list(board)[:8] == [
        *("rank", "name", "title", "auroc_macro", "low", "high", "auprc_macro", "f1_macro")
    ]
    assert "f1_micro" in board
    assert board["rank"].tolist() == list(range(1, len(stored.models) + 1))
    expected = [macro_auroc(stored, name, "test") for name in board["name"]]
    assert board["auroc_macro"].tolist() == pytest.approx(sorted(expected, reverse=True))
    assert board["auroc_macro"].tolist() == pytest.approx(expected)
    assert board["auroc_macro"].between(board["low"], board["high"]).all()


def test_models_can_be_ranked_away_from_the_test_set(stored):
    order = stored.ranked(split="validation")
    values = [macro_auroc(stored, cell, "validation") for cell in order]
    assert values == sorted(values, reverse=True)
    assert len(set(values)) > 2


def test_a_score_table_puts_each_score_beside_its_document(stored):
    table = stored.score_table("tfidf/logreg")
    assert list(table) == ["document_id", "patient_id", "encounter_id", "split", *stored.labels]
    rows, scores, _ = stored.scores("tfidf/logreg", "test")["test"]
    test = table[table["split"] == "test"].set_index("document_id")
    ids = stored.documents["document_id"].iloc[rows]
    np.testing.assert_array_equal(test.loc[ids, stored.labels], scores)


@pytest.mark.parametrize(
    ("model", "split", "message"),
    [
        ("tfidf/logrg", None, "Unknown model"),
        (Cell("all", "a", "b", "c"), None, "Unknown model"),
        (0, None, "by text"),
        ("tfidf/logreg", "tset", "Did you mean 'test'"),
        ("tfidf/logreg", "cv", "Unknown split"),
    ],
)
def test_wrong_names_are_input_errors(stored, model, split, message):
    with pytest.raises(InputError, match=message):
        stored.scores(model, split)


def test_a_classifier_named_like_an_embedding_can_be_asked_for():
    cells = [Cell("all", "naive", "tfidf", name) for name in ("logreg", "tfidf")]
    assert named(cells, "tfidf") == [cells[1]]
