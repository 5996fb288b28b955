"""Nothing that is scored may reach a fit."""

import numpy as np
import pandas as pd
import pytest

from icdbench.datasets.synthetic import write_synthetic
from icdbench.pipeline import feature_plan, features

CLASSIFIERS = "knn mlp knn-ovr logreg svm random-forest voting stacking mlknn majority".split()  # noqa: SIM905
EMBEDDINGS = ["term-weighting", "doc2vec-500", "hdp-bow", "lda", "word2vec"]
CHEAP = {
    "embedding.doc2vec-500.epochs": 1,
    "embedding.lda.passes": 1,
    "embedding.lda.topics": 10,
    "classifier.mlp.epochs": 10,
    "classifier.stacking.epochs": 10,
    "classifier.random-forest.trees": 10,
    "embedding.word2vec.epochs": 1,
    "interpret.tsne_points": 20,
}


def outpatient_table(folder, patients, notes):
    write_synthetic("outpatient", folder, patients, notes=notes, min_positives=30)
    table = pd.read_csv(folder / "notes.csv.gz", dtype=str)
    codes = pd.read_csv(folder / "diagnoses.csv.gz").groupby("encounter_id")["code"].agg(";".join)
    return table.assign(codes=table["encounter_id"].map(codes), icd_version=10)


def test_under_strict_a_test_fold_changes_nothing_fitted_for_it(run, tmp_path):
    table = outpatient_table(tmp_path / "source", 70, 210).assign(
        codes=lambda t: t.codes.fillna("Z00")
    )
    settings = CHEAP | {
        "evaluation.folds": 2,
        "evaluation.inner_folds": 2,
        "aggregation.fuzzy.threshold": "calibrated",
        "search.grid.classifier.knn.k": [3, 9],
    }
    models = {"aggregations": ["fuzzy"], "embeddings": EMBEDDINGS, "classifiers": CLASSIFIERS}

    def start(notes, name):
        notes.to_csv(tmp_path / name, index=False)
        return run(data=name, protocol="strict", settings=settings, **models)

    before = start(table, "before.csv")
    fold = before.documents.query("split_all == 'fold-1'")
    # Half of the fold is rewritten. The other half shows whether any fitted state moved.
    rewritten = table["patient_id"].isin(fold["patient_id"].iloc[::2])
    table.loc[rewritten, "text"] = "aardvark zymurgy pain " + table["text"].str[::-1]
    table.loc[rewritten, "codes"] = "I50.9;C50.9;O80"
    after = start(table, "after.csv")

    assert not before.problems
    for cell in before.cells:
        old, new = (each.scores(cell)["fold-1"] for each in (before, after))
        np.testing.assert_allclose(old.scores[1::2], new.scores[1::2], atol=1e-6, err_msg=cell.name)
        assert before.records[cell].chosen.get("fold-1") == after.records[cell].chosen.get("fold-1")
    cell = before.cells[3]
    assert not np.allclose(*(each.scores(cell)["fold-2"].scores for each in (before, after)))


def test_with_shuffled_labels_every_model_is_at_chance(run, tmp_path):
    table = outpatient_table(tmp_path / "source", 400, 600).dropna(subset="codes")
    table = table.drop_duplicates("patient_id")
    table["codes"] = np.random.default_rng(0).permutation(table["codes"])
    table.to_csv(tmp_path / "shuffled.csv", index=False)
    models = {"embeddings": ["term-weighting", "lda"], "classifiers": CLASSIFIERS}
    done = run(data="shuffled.csv", protocol="strict", settings=CHEAP, **models)
    values = done.intervals.query("metric == 'auroc_macro'")["value"]
    assert len(values) == 2 * 2 * len(CLASSIFIERS)
    assert values.between(0.42, 0.58).all()


@pytest.fixture
def holdout(run, tmp_path):
    write_synthetic("outpatient", tmp_path / "data", 150, notes=900, min_positives=30)
    write_synthetic("discharge", tmp_path / "mimic", 40)
    settings = CHEAP | {"embedding.doc2vec.epochs": 1, "evaluation.subset_minimum": 200}
    return lambda **options: run("paper2021", "data", settings=settings, quick=True, **options)


def test_transfer_changes_no_fitted_state(holdout):
    embeddings = ["bow", "tfidf", "word2vec", "word2vec-batch", "doc2vec"]
    alone, both = holdout(embeddings=embeddings), holdout(embeddings=embeddings, transfer="mimic")
    for cell in alone.cells:
        assert ("transfer" in both.scores(cell)) == (cell.cohort == "cohort2")
        old, new = (each.scores(cell)["test"].scores for each in (alone, both))
        np.testing.assert_allclose(old, new, atol=1e-6)


@pytest.mark.parametrize("enough", [1, 10**9])
def test_no_patient_is_on_two_sides_not_even_in_doc2vec(holdout, monkeypatch, enough):
    trained_on, embed = [], features.embed

    def spy(note_sets, fit_rows, unlabelled, **arguments):
        notes, documents = note_sets[0].notes, note_sets[0].documents
        assert len(unlabelled)
        assert (len(fit_rows) == 0) == (enough == 1)
        trained_on.extend(
            [*notes.patient_id.iloc[unlabelled], *documents.patient_id.iloc[fit_rows]]
        )
        return embed(note_sets=note_sets, fit_rows=fit_rows, unlabelled=unlabelled, **arguments)

    monkeypatch.setattr(features, "embed", spy)
    monkeypatch.setattr(feature_plan, "ENOUGH_UNLABELLED", enough)
    done = holdout(embeddings=["doc2vec"])
    documents = done.documents
    assert not done.problems
    assert documents.groupby("patient_id")["split_cohort2"].nunique().max() == 1
    assert (
        documents["split_cohort1"].isin([""]) | documents.eval("split_cohort1 == split_cohort2")
    ).all()
    assert trained_on
    assert not set(trained_on) & set(documents.query("split_cohort2 != 'train'")["patient_id"])


def test_under_published_a_sources_test_split_changes_no_fold(run, tmp_path):
    table = outpatient_table(tmp_path / "source", 90, 270).dropna(subset="codes")
    table["split"] = np.where(table["patient_id"] > "P0000070", "test", "train")
    table.to_csv(tmp_path / "with.csv", index=False)
    table.query("split == 'train'").to_csv(tmp_path / "without.csv", index=False)
    options = {"embeddings": ["term-weighting", "doc2vec-500"], "settings": CHEAP}
    both, alone = (run(data=name, **options) for name in ("with.csv", "without.csv"))
    for cell in alone.cells:
        assert list(both.scores(cell)) == ["fold-1", "fold-2", "fold-3", "test"]
        np.testing.assert_array_equal(*(r.scores(cell)["fold-2"].scores for r in (both, alone)))
