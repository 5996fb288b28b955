import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import icdbench
from icdbench.commands import score_files
from icdbench.errors import InputError
from icdbench.methods import precision
from icdbench.runs import packed_scores

HOLDOUT = {"evaluation.design": "holdout", "synthetic.patients": 200, "synthetic.notes": 400}


@pytest.fixture
def tuned(run):
    return lambda settings=(), **options: run("codiesp", settings=dict(settings), **options)


def value(run, model, metric, split):
    rows = run.main_results(metric, split)
    return rows[rows["classifier"] == model]["value"].mean()


@pytest.mark.parametrize("design", [{}, HOLDOUT], ids=["cv", "holdout"])
def test_rescaling_a_models_scores_changes_no_prediction(tuned, design):
    done = tuned(design)
    table = done.score_table("logreg")
    table[done.labels] = table[done.labels] * 40 - 3
    added = icdbench.add("rescaled", table, done, with_report=False)
    for split, scored in added.scores("logreg").items():
        assert scored.predictions.any()
        np.testing.assert_array_equal(
            added.scores("rescaled")[split].predictions, scored.predictions
        )


def test_the_papers_suites_keep_each_models_own_decisions(run):
    done = run(aggregations="naive")
    scored = done.scores("logreg")["fold-1"]
    np.testing.assert_array_equal(scored.predictions, scored.scores > 0.5)
    assert done.records[done.cells[0]].thresholds == {}


def test_new_notes_are_predicted_at_the_tuned_threshold(tuned):
    done = tuned(HOLDOUT)
    threshold = done.records[done.cells[0]].thresholds["test"]
    assert threshold < 0.45
    notes = pd.read_parquet(icdbench.export(done) / "documents.parquet")[["text"]]
    scores = icdbench.score_notes(done, notes).scores
    predicted = scores["predicted"].str.split(";").map(lambda names: len(set(names) - {""}))
    assert predicted.tolist() == (scores[done.labels] > threshold).sum(axis=1).tolist()


def test_under_refit_dev_is_scored_from_train_alone_and_test_from_both(tuned):
    random = np.random.default_rng(0)
    codes = random.choice(["I10", "J45", "M10"], 150)
    table = pd.DataFrame({"patient_id": range(150), "codes": codes})
    table["text"] = [
        f"seen {code} and {random.choice(codes)} in bed {n}" for n, code in enumerate(codes)
    ]
    table["split"] = ["train"] * 90 + ["validation"] * 30 + ["test"] * 30
    settings = {"evaluation.design": "holdout", "evaluation.refit": True}
    before = tuned(settings, data=table).scores("logreg")
    table.loc[90:119, "codes"] = "I10"
    after = tuned(settings, data=table).scores("logreg")
    assert list(before) == ["validation", "test"]
    np.testing.assert_array_equal(before["validation"].predictions, after["validation"].predictions)
    np.testing.assert_array_equal(before["validation"].scores, after["validation"].scores)
    assert not np.allclose(before["test"].scores, after["test"].scores)
    assert tuned(settings, data=table[:120]).headline_split == "validation"


@pytest.fixture
def large(tuned, monkeypatch):
    """A run that is stored and read as a task of thousands of labels would be."""
    monkeypatch.setattr(precision, "COMPACT_ABOVE", 0)
    monkeypatch.setattr(score_files, "TIDIED_LABELS", 0)
    for module in (packed_scores, score_files):
        monkeypatch.setattr(module, "_VALUES_AT_ONCE", 300)
    return tuned(HOLDOUT)


def test_a_large_tasks_stored_scores_give_exactly_its_metrics(large):
    assert len(list(large.private.glob("scores/*.parquet"))) == 1
    assert not (large.private / "truth.npy").exists()
    for split in ("validation", "test"):
        [scored] = large.scores("logreg", split).values()
        truth = large.truth[scored.rows]
        expected = {
            "auroc_micro": roc_auc_score(truth, scored.scores, average="micro"),
            "f1_micro": f1_score(truth, scored.predictions, average="micro"),
        }
        for metric, number in expected.items():
            assert value(large, "logreg", metric, split) == pytest.approx(number, abs=1e-11)


def test_compact_scores_keep_nearly_five_digits_at_any_scale():
    scores = np.array([1e-30, 3e-9, 0.123456789, 0.99997, -1234.5678])
    np.testing.assert_allclose(precision.compact(scores), scores, rtol=2**-15)


@pytest.mark.parametrize("name", ["wide.csv", "wide.parquet", "long.csv", "long.parquet"])
def test_a_large_file_of_scores_is_read_in_blocks(large, name):
    table = large.score_table("logreg")[["document_id", *large.labels]].sample(
        frac=1, random_state=0
    )
    if name.startswith("long"):
        table = table.melt("document_id", None, "label", "score")

    def add(rows):
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("float32"), float))
        rows.to_csv(name) if name.endswith("csv") else rows.to_parquet(name)
        return icdbench.add("copy", name, large, replace=True, with_report=False)

    assert add(table).score_table("copy").equals(large.score_table("logreg"))
    with pytest.raises(InputError, match="scored before"):
        add(pd.concat([table, table[:1]]))
    with pytest.raises(InputError, match=r"1 missing|lacks 1 pairs"):
        add(table[1:])
