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
from icdbench import score_notes
from icdbench.classifiers.recommended.model import Recommended
from icdbench.cli.predict import predict
from icdbench.errors import InputError
from icdbench.predict.choice import chosen_suite
from icdbench.runs.folder import CellResult, write_cells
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
    expected = Recommended(list(WORDS)).fit(notes["text"], truth, run.groups).predict_proba(NEW)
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
    assert chosen_suite(run, run.suite, cell).component("classifier", "logreg").arguments["C"] == 5


def test_a_stored_model_needs_no_source_data(run, new, finished, tmp_path):
    moved = (finished / "train.csv").rename(tmp_path / "moved.csv")
    try:
        with pytest.raises(InputError, match=r"not where it was.*--train-data"):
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
    record = run.records[before.cell]
    record = record.model_copy(update={"chosen": {"test": {"classifier.logreg.C": 0.01}}})
    write_cells(run.path, run.manifest, [CellResult(record, run.scores(before.cell))])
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
    assert "left out 1 note of another category" in result.stderr
    assert pd.read_csv(out)["predicted"].tolist() == ["M10"]


def test_next_months_export_of_the_same_name_replaces_nothing(run, new):
    january = score_notes(run, new)
    before = january.path.read_bytes()
    assert score_notes(run, new).path == january.path
    new.write_text("note_id,text\nn9,gout\n")
    february = score_notes(run, new)
    assert february.path != january.path
    assert january.path.read_bytes() == before


@pytest.mark.parametrize("named", [False, True])
def test_a_coders_added_column_is_never_lost(run, new, tmp_path, named):
    out = tmp_path / "scores.csv" if named else None
    path = score_notes(run, new, out=out).path
    pd.read_csv(path).assign(checked="yes").to_csv(path, index=False)
    if named:
        with pytest.raises(InputError, match="--replace"):
            score_notes(run, new, out=out)
    else:
        assert score_notes(run, new).path != path
    assert "checked" in pd.read_csv(path)
    assert "checked" not in pd.read_csv(score_notes(run, new, out=out, replace=True).path)


def test_notes_in_another_language_are_refused(tmp_path):
    english = "The patient was seen with {} and is well after the visit number {}."
    notes, _ = training_notes()
    notes["text"] = [english.format(text, number) for number, text in enumerate(notes["text"])]
    (tmp_path / "suite.toml").write_text(SUITE)
    options = {"out": tmp_path / "run", "jobs": 1, "with_report": False}
    run = icdbench.run(tmp_path / "suite.toml", notes, **options)
    spanish = pd.DataFrame({"text": ["El paciente acude por edema de las piernas y fiebre."]})
    with pytest.raises(InputError, match=r"'en'.*'es'"):
        score_notes(run, spanish)
    assert len(score_notes(run, spanish, any_language=True).scores) == 1
    assert len(score_notes(run, pd.DataFrame({"text": ["CHF, s/p CABG"]})).scores) == 1


def test_a_users_model_is_stored_like_a_built_in_and_refused_once_edited(finished, new, tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE + 'classifier.r.use = "own.py:R"')
    source = "from icdbench import Recommended\nclass R(Recommended):\n    pass\n"
    (tmp_path / "own.py").write_text(source)
    options = {"classifiers": ["r"], "out": tmp_path / "run", "jobs": 1, "with_report": False}
    run = icdbench.run(tmp_path / "suite.toml", finished / "train.csv", **options)
    own, built_in = (score_notes(run, new, model=name) for name in ("naive/r", "recommended"))
    pd.testing.assert_frame_equal(own.scores, built_in.scores)
    (tmp_path / "own.py").write_text(source + "    other = 1\n")
    with pytest.raises(InputError, match="changed since the run"):
        score_notes(run, new, model="naive/r")
