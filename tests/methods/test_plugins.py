from pathlib import Path

import numpy as np
import pytest

from icdbench import load, registry
from icdbench.errors import InputError
from tests import commands
from tests.commands import steps_of

MODEL = """
import os, signal
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
import constants

class Mine(BaseEstimator):
    def fit(self, X, y):
        self.rate_ = y.mean(axis=0)
        return self
    def predict_proba(self, X):
        return np.tile(self.rate_ * constants.SCALE, (X.shape[0], 1))

class Short(Mine):
    def predict_proba(self, X):
        return super().predict_proba(X)[1:]

class Raises(Mine):
    def fit(self, X, y):
        raise RuntimeError("quoting a note: SECRET")

class Dies(Mine):
    def fit(self, X, y):
        if X.shape[1] > 20:  # not in the trial
            os.kill(os.getpid(), signal.SIGKILL)
        return super().fit(X, y)

class DiesOnce(Dies):
    def fit(self, X, y):
        if X.shape[1] > 20 and os.path.exists("die"):
            os.remove("die")
            return Dies.fit(self, X, y)
        return Mine.fit(self, X, y)

class Mute(BaseEstimator):
    def fit(self, X, y):
        return self

class Ragged(Mute):
    def transform(self, X):
        return np.ones((3, 2))

class Latest(Mute):
    def keep(self, notes, document):
        return np.append(np.diff(document) > 0, True)

pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
trees = ExtraTreesClassifier(5)
"""


@pytest.fixture(autouse=True)
def plugin(tmp_path, run):
    (tmp_path / "mine.py").write_text(MODEL)
    (tmp_path / "constants.py").write_text("SCALE = 1\n")


@pytest.mark.parametrize("edited", ["mine.py", "constants.py"])
def test_pitfall_editing_a_plugin_recomputes_that_model_and_only_that(run, computed, edited):
    computed(run(classifiers=["logreg", "mine:Mine"]))
    Path(edited).write_text(Path(edited).read_text() + "# edited\n")
    steps = set(computed(run(classifiers=["logreg", "mine:Mine"])))
    assert steps == steps_of("mine:Mine")


def test_a_suite_that_extends_another_runs_only_its_new_cells(run, computed, tmp_path):
    run()
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/nb.py").write_text("from sklearn.naive_bayes import MultinomialNB as NB")
    (tmp_path / "suite/more.toml").write_text(
        'extends = "paper2019"\n[classifier.nb]\nuse = "nb.py:NB"\nalpha = 0.5'
    )
    done = run("suite/more.toml", classifiers=["logreg", "nb"])
    assert set(computed(done)) == steps_of("nb")
    assert done.records[done.cells[1]].parameters["classifier"]["alpha"] == 0.5


def test_transformers_pipelines_instances_and_aggregations_need_no_wrapper(run):
    tfidf = "sklearn.feature_extraction.text:TfidfVectorizer"
    models = {"classifiers": ["mine:pipeline", "mine.py:trees"], "aggregations": ["mine:Latest"]}
    first, second = (run(embeddings=[tfidf], out=f"{name}/run", **models) for name in "ab")
    assert not first.problems
    assert [cell[2:] for cell in first.cells] == [
        (tfidf, "mine.py:trees"),
        ("text", "mine:pipeline"),
    ]
    # The trees' open random_state was seeded.
    np.testing.assert_array_equal(*(r.scores(r.cells[0])["fold-1"].scores for r in (first, second)))


def test_an_entry_point_registers_a_name(run, tmp_path, monkeypatch):
    (info := tmp_path / "site" / "extra-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[icdbench.classifiers]\nnb = sklearn.naive_bayes:BernoulliNB"
    )
    monkeypatch.syspath_prepend(info.parent)
    registry.registered.cache_clear()
    try:
        assert run(classifiers=["nb"]).cells[0].classifier == "nb"
    finally:
        registry.registered.cache_clear()


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"classifiers": ["mine:Mute"]}, "has no method predict"),
        ({"classifiers": ["mine:Short"]}, "cannot be used.*shape"),
        ({"embeddings": ["mine:Ragged"]}, "one row for each"),
        ({"classifiers": ["mine:Mien"]}, "Did you mean 'Mine'"),
        ({"classifiers": ["absent:Model"]}, "Cannot find 'absent'"),
        ({"classifiers": ["logrg"]}, "Did you mean 'logreg'"),
        ({"settings": {"classifier.logreg.c": 3}}, "parameter"),
        ({"settings": {"classifier.logreg.C": -1}}, "C"),
    ],
)
def test_a_broken_model_is_refused_before_any_work(run, tmp_path, models, message):
    with pytest.raises(InputError, match=message):
        run(**models)
    assert not (tmp_path / "runs").exists()


def test_failing_and_dying_models_cost_no_other_cell(tmp_path, run):
    (tmp_path / "die").touch()
    names = ["logreg", "mine:Raises", "mine:Dies", "mine:DiesOnce"]
    flags = [part for name in names for part in ("--classifier", name)]
    flags += ["--embedding", "term-weighting", "--aggregation", "naive", "--jobs", 2]
    flags += [*commands.as_flags(commands.TINY | {"evaluation.folds": 2}), "--no-report"]
    done = commands.icdbench("run", "--suite", "paper2019", *flags, "--out", "run", status=1)
    stored = load("run")
    assert [cell.classifier for cell in stored.cells] == ["logreg", "mine:DiesOnce"]
    assert "RuntimeError at mine.py, line" in done.stderr
    assert "worker process died" in done.stderr
    assert "SECRET" not in done.stderr + (stored.path / "manifest.json").read_text()
    assert "SECRET" in (stored.private / "errors.log").read_text()


def test_a_failure_is_forgotten_once_the_model_is_dropped(run):
    assert len(run(classifiers=["logreg", "mine:Raises"]).failed) == 2
    assert not run(classifiers=["logreg"]).failed
