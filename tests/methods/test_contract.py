"""Built-in models get nothing that a user's cannot ask for."""

import inspect
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import icdbench
from icdbench import Contract, InputError, VectorTraining
from icdbench.methods import calling
from icdbench.registry import TEXT, registered

QUICK = {"mlp": {"epochs": 5}, "stacking": {"epochs": 5}, "random-forest": {"trees": 5}}
QUICK |= {
    "doc2vec-500": {"epochs": 1},
    "lda": {"passes": 1, "topics": 5},
    "word2vec": {"epochs": 1},
}


def same_scores(run, a, b):
    first, second = (run.score_table(name)[run.labels].to_numpy() for name in (a, b))
    return np.array_equal(first, second)


def copy_of(kind, name):
    """Settings for a copy of a built-in model's source, in a user's file and under other names."""
    entry = dict(registered(kind)[name])
    module, _, original = entry.pop("use").partition(":")
    source = inspect.getsource(__import__(module, fromlist=[original]))
    file = f"copy_of_{name.replace('-', '_')}.py"
    Path(file).write_text(source + f"\nclass Mine({original}):\n    pass\n")
    parameters = {k: v for k, v in entry.items() if k not in ("title", "on")} | QUICK.get(name, {})
    settings = {f"{kind}.my-{name}.{key}": value for key, value in parameters.items()}
    settings |= {f"{kind}.{name}.{key}": value for key, value in QUICK.get(name, {}).items()}
    return settings | {f"{kind}.my-{name}.use": f"{file}:Mine"}


def test_a_copy_of_a_built_in_classifier_gives_the_same_scores_by_the_same_steps(run, computed):
    names, settings = list(registered("classifier")), {"evaluation.folds": 2}
    for name in names:
        settings |= copy_of("classifier", name)
    done = run(
        aggregations=["naive"], classifiers=names + [f"my-{n}" for n in names], settings=settings
    )
    assert not done.problems
    for name in names:
        assert same_scores(done, name, f"my-{name}"), name
        assert done.records[done.cell(name)].called == done.records[done.cell(f"my-{name}")].called
    steps = computed(done)
    assert (steps.count("distances"), steps.count("neighbours")) == (1, 2)


def test_a_copy_of_a_built_in_embedding_gives_the_same_scores(run):
    names, settings = ["tfidf", "doc2vec-500", "hdp-bow", "lda", "word2vec"], {}
    for name in names:
        settings |= copy_of("embedding", name)
    done = run(
        aggregations=["naive"], embeddings=names + [f"my-{n}" for n in names], settings=settings
    )
    for name in names:
        assert same_scores(done, f"{name}/logreg", f"my-{name}/logreg"), name


class Mlp(BaseEstimator):
    """It has a built-in's name, and nothing else in common."""

    def fit(self, X, y):
        self.rate_ = y.mean(axis=0)

    def predict_proba(self, X):
        return np.tile(self.rate_, (X.shape[0], 1))


class Rescaled(icdbench.LogisticOvR):
    def fit(self, X, y):
        return super().fit(normalize(X, "l1") * 50, y)


class Strict(icdbench.Knn):
    def predict(self, X):
        return self.predict_proba(X) > 0.99


def test_a_class_name_means_nothing_and_a_subclass_keeps_its_overrides(run):
    models = {"same-name": Mlp, "rescaled": Rescaled, "strict": Strict, "logreg": "logreg"}
    done = run(aggregations=["naive"], classifiers=models | {"knn": "knn"})
    assert not done.problems
    assert not same_scores(done, "rescaled", "logreg")
    assert same_scores(done, "strict", "knn")
    scored = done.scores("strict")["fold-1"]
    np.testing.assert_array_equal(scored.predictions, scored.scores > 0.99)


class Asking(BaseEstimator):
    """Scores what it was given, so that a test can read it."""

    def __init__(self, vectors=None):
        self.vectors = vectors

    def contract(self):
        return Contract(
            input="tokens",
            scores="margins",
            label_names=True,
            groups=True,
            validation=True,
            word_vectors=VectorTraining(size=7, epochs=1),
        )

    def fit(self, X, y, groups, validation):
        assert len(X) == len(y) == len(groups)
        assert len(validation[0]) == len(validation[1])
        self.facts_ = [len(X), len(validation[0]), self.vectors.vectors.shape[1], len(self.labels)]

    def decision_function(self, X):
        return np.tile(np.resize(self.facts_, len(self.labels)), (len(X), 1))


def test_a_model_gets_what_it_asks_for(run):
    done = run(aggregations=["naive"], classifiers={"asking": Asking()})
    assert done.cells[0].embedding == TEXT
    fold = done.scores("asking")["fold-1"]
    train, validation, dimensions, labels = fold.scores[0, :4]
    assert train + validation + len(fold.rows) == len(done.documents)
    assert validation == round(0.1 * (train + validation))
    assert (dimensions, labels) == (7, 19)


class Counting(icdbench.Majority):
    def contract(self):
        return replace(super().contract(), input="matrix")

    def fit(self, X, y):
        log("fit")
        return super().fit(X, y)

    def predict_proba(self, X):
        log(f"score {X.shape[0]}")
        return super().predict_proba(X)


class Typo(BaseEstimator):
    def fit(self, X, y):
        log("fit")
        self.rate_ = y.mean(axis=0)

    def predict_proba(self, X):
        return self.rat_


def log(line):
    with Path("calls.txt").open("a") as file:
        print(line, file=file)


def logged():
    lines = Path("calls.txt").read_text().splitlines()
    Path("calls.txt").unlink()
    return lines


def test_training_rows_are_scored_only_for_an_ensemble_that_learns(run, monkeypatch):
    def start(*ensembles):
        models = {"mlp": Counting()} | {name: name for name in ensembles}
        settings = {"evaluation.folds": 3, "classifier.stacking.epochs": 2}
        return run(aggregations=["naive"], classifiers=models, settings=settings)

    documents = len(start("voting").documents)
    calls = logged()
    assert calls.count("fit") == 3
    assert sum(int(call.split()[1]) for call in calls if call != "fit") == documents

    monkeypatch.setattr(calling, "ROWS_AT_ONCE", 25)
    assert not start("stacking").problems
    calls = logged()
    assert "fit" not in calls
    blocks = [int(call.split()[1]) for call in calls]
    assert (sum(blocks), max(blocks)) == (2 * documents, 25)


def test_a_typo_costs_one_fit_on_made_up_notes(run):
    with pytest.raises(InputError, match=r"AttributeError at predict_proba\(\), line \d+.*rat_"):
        run(classifiers={"typo": Typo()})
    assert logged() == ["fit"]


class Picky(BaseEstimator):
    """One label at a time, and more features than the made-up notes have."""

    def fit(self, X, y):
        self.svd_ = TruncatedSVD(30, random_state=0).fit(X)
        self.model_ = LogisticRegression().fit(self.svd_.transform(X), y)

    def decision_function(self, X):
        return self.model_.decision_function(self.svd_.transform(X))


def test_the_run_records_how_each_plain_estimator_was_called(run, computed):
    models = {"picky": Picky(), "nb": "sklearn.naive_bayes:GaussianNB", "rates": Mlp()}
    done = run(aggregations=["naive"], classifiers=models)
    called = {cell.classifier: record.called for cell, record in done.records.items()}
    assert called["picky"].endswith("one label at a time; scores from decision_function")
    assert "made dense, with one label at a time" in called["nb"]
    assert "all labels that vary" in called["rates"]
    assert [step for step in computed(done) if "how to call" in step] == [
        "find how to call: term-weighting + picky"
    ]


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (kind, name)
        for kind in ("aggregation", "embedding", "classifier")
        for name in registered(kind)
        if name not in (TEXT, "sentence", "doc2vec-1000", "doc2vec")
    ],
)
def test_every_built_in_model_passes_the_check(kind, name):
    found = icdbench.check_model(name, kind, parameters=QUICK.get(name))
    assert len(found.passed) >= 5


class Unseeded(Mlp):
    def predict_proba(self, X):
        return np.random.default_rng().random((X.shape[0], 3))


class Relative(Mlp):
    def predict_proba(self, X):
        return np.tile(np.arange(X.shape[0])[:, None] / X.shape[0], 3)


class Forgetful(Mlp):
    shift_ = 0

    def contract(self):
        return Contract()

    def fit(self, X, y):
        self.rate_, self.shift_ = y.mean(axis=0), 0.1

    def predict_proba(self, X):
        return super().predict_proba(X) * self.shift_

    def save_state(self):
        return {"rate_": self.rate_}


class Greedy(Mlp):
    def contract(self):
        return Contract(rows=True)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Unseeded, "same seed.*random_state"),
        (Relative, "regardless of the others"),
        (Forgetful, "after it is stored"),
        (Greedy, r"'rows', so fit\(\) must name it"),
    ],
)
def test_the_check_names_the_fault(model, message):
    with pytest.raises(InputError, match=message):
        icdbench.check_model(model())
