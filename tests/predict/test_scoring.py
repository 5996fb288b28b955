import csv
import shutil

import numpy as np
import pandas as pd
import pytest
import typer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

import icdbench
from icdbench.classifiers.recommended.model import Recommended
from icdbench.cli.predict import predict
from icdbench.errors import InputError
from icdbench.predict.choice import chosen_suite
from icdbench.predict.scoring import score_notes
from icdbench.runs.run import Run

SUITE = """
dataset = "table-categories"
aggregations = ["naive", "fuzzy"]
embeddings = ["tfidf"]
classifiers = ["logreg", "knn"]
labels.min_cases = 5
evaluation.folds = 3
stats.draws = 100
aggregation.fuzzy.threshold = 0.999
search.grid."classifier.logreg.C" = [20]
"""
WORDS = {"I50": "edema", "J45": "wheez", "M10": "gout"}  # each is its own stem
NEW = ["edema gout", "wheez", "", "calm"]


def training_notes():
    rng = np.random.default_rng(0)
    truth = rng.random((60, 3)) < 0.4
    texts = [
        " ".join([*np.array([*WORDS.values()])[row], f"bed{rng.integers(9)}"]) for row in truth
    ]
    codes = [";".join([*np.array([*WORDS])[row], f"Z{i:02}"]) for i, row in enumerate(truth)]
    patients = [f"p{i:02}" for i in range(60)]
    return pd.DataFrame({"patient_id": patients, "text": texts, "codes": codes}), truth


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    training_notes()[0].to_csv(folder / "train.csv", index=False)
    (folder / "suite.toml").write_text(SUITE)
    icdbench.run(
        folder / "suite.toml", folder / "train.csv", out=folder / "run", jobs=1, with_report=False
    )
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return Run(shutil.copytree(finished / "run", tmp_path / "run"))


@pytest.fixture
def new(tmp_path):
    ids = ["=1+1", "n2", "n3", "n4"]
    pd.DataFrame({"note_id": ids, "text": NEW}).to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "new.csv"


def test_logreg_is_scikit_learns_on_all_the_data_with_the_searched_setting(run, new):
    notes, truth = training_notes()
    tfidf = TfidfVectorizer().fit(notes["text"])
    result = score_notes(run, new)
    for label, y in zip(WORDS, truth.T, strict=True):
        peer = LogisticRegression(C=20, tol=1e-8).fit(tfidf.transform(notes["text"]), y)
        expected = peer.predict_proba(tfidf.transform(NEW))[:, 1]
        np.testing.assert_allclose(result.scores[label], expected, atol=2e-3)
    assert result.scores["predicted"].tolist() == ["I50;M10", "J45", "", ""]
    assert result.remarks == []


def test_recommended_is_on_offer_and_survives_storing(run, new):
    notes, truth = training_notes()
    expected = Recommended(list(WORDS)).fit(notes["text"], truth).predict_proba(NEW)
    result = score_notes(run, new, model="recommended")
    np.testing.assert_allclose(result.scores[list(WORDS)], expected, atol=1e-6)
    assert result.remarks == ["The run has not evaluated this model."]


def test_new_notes_are_merged_as_in_the_run(run, tmp_path):
    notes = {"patient_id": ["a"] * 3, "encounter_id": ["e"] * 3, "text": ["gout", "gout", "edema"]}
    pd.DataFrame(notes).to_csv(tmp_path / "repeated.csv", index=False)
    pd.DataFrame(notes)[1:].to_csv(tmp_path / "purged.csv", index=False)

    def gout(name, model):
        return score_notes(run, tmp_path / name, model=model).scores["M10"].item()

    assert gout("repeated.csv", "fuzzy/logreg") == gout("purged.csv", "naive/logreg")
    assert gout("repeated.csv", "naive/logreg") > gout("purged.csv", "naive/logreg")


def test_most_folds_choose_the_settings(run):
    cell = run.cells[0]
    run.records[cell].chosen = {
        f"fold-{i}": {"classifier.logreg.C": c} for i, c in enumerate([1, 5, 5])
    }
    assert chosen_suite(run, cell).component("classifier", "logreg").arguments["C"] == 5


def test_a_stored_model_needs_no_source_data(run, new, finished, tmp_path):
    moved = (finished / "train.csv").rename(tmp_path / "moved.csv")
    try:
        with pytest.raises(InputError, match=r"not fitted yet.*--train-data"):
            score_notes(run, new)
        with pytest.raises(InputError, match="not the files"):
            score_notes(run, new, train_data=new)
        first = score_notes(run, new, train_data=moved).path.read_bytes()
        shutil.rmtree(tmp_path / ".cache")
        assert score_notes(run, new).path.read_bytes() == first
    finally:
        moved.rename(finished / "train.csv")


def test_a_model_is_fitted_again_once_its_cell_is_replaced(run, new):
    before = score_notes(run, new, model="naive/logreg")
    run.records[before.cell].chosen = {"test": {"classifier.logreg.C": 0.01}}
    after = score_notes(run, new, model="naive/logreg")
    assert after.scores["I50"].std() < before.scores["I50"].std() / 5


def test_scores_are_private_and_hold_no_formula(run, new, tmp_path):
    result = score_notes(run, new)
    assert result.path.is_relative_to(run.private)
    assert result.model_path.is_relative_to(run.private)
    assert next(csv.DictReader(result.path.read_text().splitlines()))["document_id"] == "'=1+1"
    for _ in range(2):
        assert score_notes(run, new, out=tmp_path / "s.csv").path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "knn"}, "cannot be stored.*naive/tfidf/logreg, recommended"),
        ({"model": "logerg"}, "Unknown model"),
        ({"out": "new.csv"}, "not a file of scores"),
        ({"out": "scores.xlsx"}, r"\.csv"),
        ({"out": "run/report/scores.csv"}, "for sharing"),
        ({"settings": {"text.stem": False}}, "fixed by the run"),
        ({"settings": {"data.columns.text": "BODY"}}, "BODY"),
    ],
)
def test_bad_requests_are_refused_before_any_fit(run, new, monkeypatch, arguments, message):
    monkeypatch.chdir(new.parent)
    with pytest.raises(InputError, match=message):
        score_notes(run, new, **arguments)
    assert not (run.private / "models").exists()


def test_command_reads_other_columns_and_says_what_it_left_out(run, tmp_path):
    (tmp_path / "new.csv").write_text("BODY,category\ngout,Clinic\nedema,Ward\n")
    app = typer.Typer()
    app.command()(predict)
    settings = ["--set", "data.columns.text=BODY", "--set", "cohort.category=Clinic"]
    out = tmp_path / "scores.csv"
    arguments = [run.path, "--data", tmp_path / "new.csv", "--out", out, *settings]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert "Left out 1 notes" in result.stdout
    assert pd.read_csv(out)["predicted"].tolist() == ["M10"]
