import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import icdbench
from icdbench.datasets.synthetic import write_synthetic
from icdbench.errors import InputError
from icdbench.runs.records import RESULT_COLUMNS
from icdbench.text.tokenise import tokenise
from tests import commands

GROUP_COUNTS = "212 279 196 140 138 238 283 137 273 236 19 148 184 91 608 74 16 147 244"
CHEAP = {
    "embedding.doc2vec-500.epochs": 1,
    "embedding.doc2vec-1000.epochs": 1,
    "embedding.lda.passes": 1,
    "classifier.mlp.epochs": 10,
    "classifier.stacking.epochs": 10,
    "classifier.random-forest.trees": 10,
}


def mean_of(run, metric, **cell):
    rows = run.results.query(f"metric == '{metric}' and variant == '' and resample == ''")
    for column, value in cell.items():
        rows = rows[rows[column] == value]
    return rows["value"].mean()


def test_tags_on_codiesp_gives_the_values_measured_with_scikit_learn(run, codiesp, computed):
    done = run(data=codiesp, classifiers=["logreg", "majority"], settings={"evaluation.folds": 10})
    assert list(done.summary["labels"].values()) == list(map(int, GROUP_COUNTS.split()))
    assert list(done.results) == RESULT_COLUMNS
    expected = {"auroc_macro": 0.83, "auprc_macro": 0.67, "f1_micro": 0.51, "f1_macro": 0.26}
    for metric, value in expected.items():
        assert mean_of(done, metric, classifier="logreg") == pytest.approx(value, abs=0.02)
    # One text for each patient: both aggregations are one computation.
    assert done.summary["merging"] == {"fuzzy": {"no_op": True}}
    assert computed(done).count("fit: term-weighting + logreg") == 10
    articles = done.documents["document_id"].str.rpartition("-")[0]
    assert done.documents.groupby(articles)["split_all"].nunique().max() == 1


def test_a_second_run_trains_nothing_and_a_new_model_only_itself(run, computed):
    first = run(classifiers=["logreg", "mlp", "svm"])
    computed(first)
    assert computed(run(classifiers=["logreg", "mlp", "svm"])) == []
    more = run(classifiers=["voting"])
    assert more.path == first.path
    assert {cell.classifier for cell in more.cells} == {"logreg", "mlp", "svm", "voting"}
    assert set(more.results["classifier"]) == {"logreg", "mlp", "svm", "voting"}
    assert set(computed(more)) == commands.steps_of("voting")


def test_the_whole_grid_is_the_same_bytes_whatever_the_jobs_and_hash_seed(tmp_path):
    flags = commands.as_flags(commands.TINY | CHEAP | {"evaluation.folds": 2})
    for jobs in ("1", "2"):
        options = ["--jobs", jobs, "--out", tmp_path / jobs / "run", "--no-report"]
        commands.icdbench("run", "--suite", "paper2019", *flags, *options, PYTHONHASHSEED=jobs)
    one, two = (commands.shareable_bytes(tmp_path / jobs / "run") for jobs in ("1", "2"))
    assert one == two
    assert len(icdbench.load(tmp_path / "1" / "run").cells) == 2 * 6 * 9


def test_tfidf_and_logreg_equal_a_plain_pipeline(run):
    plain = {"text.stop_words": "none", "text.stem": False, "classifier.logreg.C": 1}
    size = {"synthetic.patients": 200, "synthetic.notes": 900, "synthetic.words": 130}
    done = run("paper2021", embeddings=["tfidf"], settings=plain | size, quick=True)
    text = np.array(exported_text(done), dtype=object)
    train = np.flatnonzero(done.documents["split_cohort2"] == "train")
    test = done.scores(done.cells[-1])["test"]

    vectoriser = TfidfVectorizer(token_pattern=r"[^\W_]+", preprocessor=without_markers)
    X = vectoriser.fit_transform(text[train])
    for label in range(len(done.labels)):
        model = LogisticRegression(class_weight={0: 1, 1: 50}, tol=1e-10, max_iter=5000)
        model.fit(X, done.truth[train, label].astype(int))
        expected = model.predict_proba(vectoriser.transform(text[test.rows]))[:, 1]
        np.testing.assert_allclose(test.scores[:, label], expected, atol=2e-3)


def without_markers(text):
    return re.sub(r"\[\*\*.*?\*\*\]|(https?://|www\.)\S+|\S+\.(png|jpe?g)", " ", text.lower())


def exported_text(run):
    return pd.read_parquet(icdbench.export(run) / "documents.parquet")["text"].tolist()


def test_important_words_are_the_planted_ones(run, tmp_path):
    write_synthetic("outpatient", tmp_path / "data", 700, notes=4000, min_positives=120)
    settings = {"interpret.tsne_points": 50, "classifier.logreg.C": 1}
    done = run("paper2021", "data", embeddings=["tfidf"], settings=settings, quick=True)
    planted = json.loads((tmp_path / "data/SYNTHETIC.json").read_text())["planted"]
    assert "transfer" not in done.summary["cohorts"]
    for label, words in done.detail("important_words").items():
        stems = set(tokenise(planted[label], done.suite.text).terms)
        assert len(stems & set(words["by_rank"][:5])) >= 3, label


def test_rare_and_absent_codes_on_codiesp_are_empty_values_and_are_counted(run, codiesp):
    settings = {"interpret.tsne_points": 50, "evaluation.resamples": 2, "evaluation.test": 0.1}
    done = run("paper2021", codiesp, embeddings=["tfidf"], settings=settings)
    assert not done.problems
    assert "nan" not in (done.path / "results.csv").read_text().lower()
    positives = done.summary["cohorts"]["cohort2"]["splits"]["test"]["labels"]
    absent = sum(count == 0 for count in positives.values())
    assert absent > 0
    assert mean_of(done, "undefined_auroc_macro", split="test") == absent


def test_a_dry_run_lists_steps_and_trains_nothing(run):
    options = {"embeddings": ["term-weighting"], "classifiers": ["logreg"], "jobs": 1}

    def fits():
        steps = icdbench.dry_run("paper2019", settings=commands.TINY, **options).steps
        return steps.set_index("step").loc["fit: term-weighting + logreg", ["count", "cached"]]

    assert fits().tolist() == fits().tolist() == [6, 0]
    run()
    assert fits().tolist() == [6, 6]


def test_a_cohort_too_small_to_split_can_still_be_inspected(run, tmp_path):
    (tmp_path / "notes.csv").write_text("patient_id,text,codes\n1,cough,J45.0\n2,rash,L20.9\n")
    found = icdbench.inspect("paper2019", "notes.csv")
    assert (found["documents"], found["labels"]["8"], found["labels"]["12"]) == (2, 1, 1)
    with pytest.raises(InputError, match="at least 3 patients"):
        run(data="notes.csv")


def test_transfer_to_the_training_data_itself_is_refused(run, tmp_path):
    write_synthetic("discharge", tmp_path / "mimic", 30)
    with pytest.raises(InputError, match="same data"):
        run("paper2021", "mimic", transfer="mimic")


def test_a_data_sets_title_follows_its_labels(run):
    assert run().manifest.data.title.endswith("groups")
    other = run(settings={"labels.scheme": "top", "labels.k": 5})
    assert other.manifest.data.title.endswith("notes, other labels (scheme top)")
