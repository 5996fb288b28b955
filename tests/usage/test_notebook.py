"""The Python API as it is used from a notebook."""

import subprocess
import sys
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import icdbench
from icdbench import InputError
from icdbench.datasets.synthetic import write_synthetic
from tests.commands import TINY

NOTEBOOK = """
import json, sys
import numpy as np
from sklearn.base import BaseEstimator
import icdbench

VALUE = float(sys.argv[1])

def level():
    return VALUE

class Mine(BaseEstimator):
    def fit(self, X, y):
        self.width_ = y.shape[1]
        self.unpicklable_ = (number for number in range(3))
    def predict_proba(self, X):
        return np.full((X.shape[0], self.width_), level())

options = {"aggregations": "naive", "embeddings": "bow", "settings": %r, "with_report": False}
run = icdbench.run("paper2019", classifiers={"mlp": Mine()}, jobs=int(sys.argv[2]), **options)
timings = run.private / "timings.json"
print(run.scores("mlp")["fold-1"].scores[0, 0], timings.exists())
timings.unlink(missing_ok=True)
"""


@pytest.fixture
def frame(tmp_path):
    write_synthetic("outpatient", tmp_path / "source", 60, notes=150)
    notes = pd.read_csv(tmp_path / "source/notes.csv.gz")
    codes = pd.read_csv(tmp_path / "source/diagnoses.csv.gz").groupby("encounter_id")["code"]
    return notes.assign(codes=notes["encounter_id"].map(codes.agg(list)))


def test_a_dataframe_gives_what_its_file_gives(run, frame):
    frame.assign(codes=frame["codes"].str.join(";")).to_csv("notes.csv", index=False)
    from_file, from_frame = run(data="notes.csv"), run(data=frame.set_index("patient_id"))
    pd.testing.assert_frame_equal(from_frame.leaderboard, from_file.leaderboard)
    assert icdbench.inspect("paper2019", frame)["labels"] == from_file.summary["labels"]
    assert icdbench.verify(from_frame, jobs=1).reproduced

    scored = icdbench.score_notes(from_frame, frame[["patient_id", "text"]].head(9))
    assert set(scored.scores["patient_id"]) == set(frame["patient_id"].head(9))
    assert not list(from_frame.path.rglob("DataFrame.parquet"))
    icdbench.clear_caches()
    assert not list(Path().rglob("DataFrame.parquet"))
    with pytest.raises(InputError, match="was a DataFrame"):
        icdbench.export(from_frame)
    assert icdbench.export(from_frame, frame.set_index("patient_id")).exists()


def test_a_dataframe_of_scores_can_be_added(run):
    done = run(aggregations="naive")
    table = done.score_table("logreg")
    indexed = table.set_index("document_id")[done.labels].rename_axis(None)
    for name, scores in {"table": table, "indexed": indexed}.items():
        added = icdbench.add(name, scores, done, with_report=False)
        np.testing.assert_array_equal(added.score_table(name)[done.labels], table[done.labels])


def test_a_class_defined_in_the_notebook_runs_in_workers_and_is_known_by_its_code(tmp_path):
    def start(value, jobs):
        arguments = [sys.executable, "-c", NOTEBOOK % TINY, value, jobs]
        return subprocess.check_output(arguments, cwd=tmp_path, text=True).split()

    assert start("0.25", "2") == ["0.25", "True"]
    assert start("0.25", "1") == ["0.25", "False"]  # another process finds it in the cache
    assert start("0.75", "1") == ["0.75", "True"]


def test_a_global_variable_edited_after_a_run_takes_effect(run, monkeypatch):
    notebook = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    monkeypatch.setattr(sys, "argv", ["", "0"])
    exec(NOTEBOOK.partition("options = ")[0], vars(notebook))
    for notebook.VALUE in (0.25, 0.75):
        done = run(aggregations="naive", classifiers={"mlp": notebook.Mine()})
        assert done.scores("mlp")["fold-1"].scores[0, 0] == notebook.VALUE


def test_an_object_keeps_its_parameters_under_a_name_that_the_suite_tunes(run):
    model = LogisticRegression(C=3)
    size = {"synthetic.patients": 150, "synthetic.notes": 600, "synthetic.words": 130}
    done = run(
        "paper2021", embeddings="bow", classifiers={"logreg": model}, settings=size, quick=True
    )
    parameters = done.records[done.cell("logreg")].parameters["classifier"]
    assert (parameters["C"], parameters["class_weight"]) == (3, None)
    assert not hasattr(model, "coef_")
    with pytest.raises(InputError, match="Python objects"):
        icdbench.verify(done)


@pytest.mark.parametrize(
    "call",
    [
        lambda: icdbench.run(None),
        lambda: icdbench.run("paper2019", 7),
        lambda: icdbench.run("paper2019", pd.DataFrame()),
        lambda: icdbench.run("paper2019", pd.DataFrame([[1, 2]], columns=["text", "text"])),
        lambda: icdbench.run("paper2019", classifiers=[LogisticRegression()]),
        lambda: icdbench.run("paper2019", classifiers=LogisticRegression()),
        lambda: icdbench.run("paper2019", classifiers={"a.b": LogisticRegression()}),
        lambda: icdbench.run("paper2019", classifiers={"mine": 3}),
        lambda: icdbench.run("paper2019", settings=["seed=1"]),
        lambda: icdbench.run("paper2019", settings={"classifier.logreg.C": object()}),
        lambda: icdbench.run("paper2019", seed="one"),
        lambda: icdbench.run("paper2019", quick=True, jobs="2"),
        lambda: icdbench.run("paper2019", out=3),
        lambda: icdbench.dry_run("paper2019", clasifiers=["logreg"]),
        lambda: icdbench.audit_codes(top="ten"),
        lambda: icdbench.load(3),
        lambda: icdbench.add("mine", [0.5], "nowhere"),
        lambda: icdbench.check_model("logreg", "regressor"),
    ],
)
def test_bad_arguments_raise_input_error(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        call()


def test_every_public_name_loads_and_documents_its_parameters():
    import inspect

    for name in icdbench.__all__:
        item = getattr(icdbench, name)
        if name not in ("InputError", "VectorTraining"):
            documented = " ".join(
                filter(None, (c.__doc__ for c in getattr(item, "__mro__", [item])))
            )
            missing = [p for p in inspect.signature(item).parameters if p not in documented]
            assert not missing, name
