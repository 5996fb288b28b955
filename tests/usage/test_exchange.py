import numpy as np
import pandas as pd
import pytest

import icdbench
from icdbench.commands import add
from icdbench.commands.score_files import read_scores
from icdbench.datasets.synthetic import write_synthetic
from icdbench.errors import InputError
from icdbench.runs.folder import CellResult, write_cells


@pytest.fixture
def done(run, monkeypatch):
    monkeypatch.setattr(add, "refresh_report", lambda run: None)
    return run(aggregations=["naive"])


def own_scores(run):
    """The run's own model, as a score file would hold it."""
    ids = run.documents["document_id"]
    folds = run.scores(run.cells[0]).values()
    parts = [pd.DataFrame(fold.scores, ids.iloc[fold.rows], run.labels) for fold in folds]
    return pd.concat(parts).sample(frac=1, random_state=0).reset_index()


FORMS = {
    "scores.csv": lambda table, path: table.to_csv(path, index=False),
    "scores.parquet": lambda table, path: table.to_parquet(path),
    "european.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False),
    "long.csv": lambda table, path: table.melt("document_id", None, "Label", "Score").to_csv(path),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_models_own_scores_added_again_tie_with_it(done, name):
    FORMS[name](own_scores(done), name)
    added = icdbench.add("copy", name, done)
    ours, theirs = (
        added.results.query(f"classifier == '{c}'")["value"] for c in ("logreg", "copy")
    )
    np.testing.assert_allclose(ours, theirs)
    comparison = icdbench.compare("copy", "logreg", added)
    assert (comparison.difference, comparison.p) == (0, 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.iloc[2:], "documents: 2 missing"),
        (lambda t: pd.concat([t, t.head(1).assign(document_id="x")]), "documents: 1 unexpected"),
        (lambda t: pd.concat([t, t.head(1)]), "scored before"),
        (lambda t: t.drop(columns="7"), "labels: 7 missing"),
        (lambda t: t.assign(**{"20": 0.5}), "labels: 20 unexpected"),
        (lambda t: t.assign(**{"3": t["3"].mask(t.index == 4)}), "row 6, column '3'"),
        (lambda t: t.assign(**{"3": 7}), "--threshold"),
    ],
)
def test_scores_that_do_not_fit_are_refused_with_the_cause(done, change, message):
    change(own_scores(done)).to_csv("scores.csv", index=False)
    with pytest.raises(InputError, match=message):
        icdbench.add("copy", "scores.csv", done)
    assert icdbench.load(done).cells == done.cells


def test_an_added_model_outlives_a_rerun_and_is_not_replaced_unasked(done, run):
    own_scores(done).to_csv("scores.csv", index=False)
    icdbench.add("copy", "scores.csv", done)
    assert "copy" in set(run(classifiers=["majority"]).results["classifier"])
    with pytest.raises(InputError, match="--replace"):
        icdbench.add("copy", "scores.csv", done)


def test_export_holds_the_runs_documents_labels_and_folds(done):
    folder = icdbench.export(done)
    assert folder.parent == done.private
    folds = pd.read_csv(folder / "folds.csv")
    for split, scored in done.scores(done.cells[0]).items():
        assert np.flatnonzero(folds["split"] == split).tolist() == scored.rows.tolist()
    assert (pd.read_csv(folder / "labels.csv")[done.labels] == done.truth).all(axis=None)
    assert pd.read_parquet(folder / "documents.parquet")["text"].str.len().min() > 0


def test_many_labels_are_exported_as_pairs(done, monkeypatch):
    monkeypatch.setattr("icdbench.commands.export.MAX_LABEL_COLUMNS", 1)
    pairs = pd.read_csv(icdbench.export(done) / "label-pairs.csv", dtype=str)
    ids = done.documents["document_id"]
    expected = [[ids[row], done.labels[column]] for row, column in np.argwhere(done.truth)]
    assert pairs.to_numpy().tolist() == expected


def test_verify_names_the_number_the_input_and_the_package_that_differ(run, tmp_path):
    write_synthetic("nursing", tmp_path / "data", 60, notes=150)
    write_synthetic("nursing", tmp_path / "other", 60, notes=150, seed=1)
    done = run(data="data", aggregations=["naive"])
    assert icdbench.verify(done, jobs=1).reproduced

    cell = done.cells[0]
    rows = done.results.drop(columns=["dataset", "protocol", *cell._fields])
    rows.iloc[-1, -1] = 0.123
    intervals = done.intervals.drop(columns=list(cell._fields))
    packages = done.packages(cell) | {"numpy": "0.1"}
    wrong = CellResult(
        done.records[cell].model_copy(update={"packages": packages}),
        done.scores(cell),
        *(list(table.itertuples(index=False, name=None)) for table in (rows, intervals)),
    )
    write_cells(done.path, done.manifest, [wrong])
    (tmp_path / "data").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="--data"):
        icdbench.verify(done)
    found = icdbench.verify(done, "moved", jobs=1)
    assert (found.inputs, list(found.packages)) == ([], ["numpy"])
    assert found.numbers["stored"].tolist() == [0.123]
    assert "data: notes" in icdbench.verify(done, "other", jobs=1).inputs
    with pytest.raises(InputError, match="not the files"):
        icdbench.export(done, "other")


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize(
    ("labels", "written"),
    [
        (["I2510", "I10", "E119"], ["i25.10", "I10", "E11.9"]),
        (["401.9", "311", "31.1", "38.93"], ["4019", "311", "31.1", "3893"]),
    ],
)
def test_a_codes_dot_is_optional(tmp_path, labels, written, long):
    scores = np.random.default_rng(0).random((2, len(labels))).round(3)
    table = pd.DataFrame(scores, columns=written).assign(document_id=["a", "b"]).iloc[:, ::-1]
    table = table.melt("document_id", None, "label", "score") if long else table
    table.to_csv(tmp_path / "scores.csv", index=False)
    read = read_scores(tmp_path / "scores.csv", pd.Index(["a", "b"]), labels, "utf-8", False)
    np.testing.assert_allclose(read, scores)
