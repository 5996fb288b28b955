"""A result always comes from the code, settings and files that its name stands for now."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import icdbench
from icdbench.errors import InputError
from icdbench.methods import named_files
from icdbench.methods.loading import MethodLoader

MODEL = """
import numpy as np
from sklearn.base import BaseEstimator
{top}

class Mine(BaseEstimator):
    def __init__(self, folder=None):
        self.folder = folder
    def fit(self, X, y):
        self.labels_ = y.shape[1]
    def predict_proba(self, X):
        {inside}
        return np.full((X.shape[0], self.labels_), value)
"""
IMPORTS = {
    "at the top": ("from helper_a import VALUE", "value = VALUE", "helper_a.py"),
    "in a method": ("", "from helper_b import VALUE as value", "helper_b.py"),
    "from a package": ("from kit.parts import deep", "value = deep.VALUE", "kit/parts/deep.py"),
    "by name": ("import importlib", "value = importlib.import_module('hc').VALUE", "hc.py"),
}


def value_of(run, name):
    return run.scores(name)["fold-1"].scores[0, 0]


@pytest.fixture
def once(run):
    return lambda **options: run(aggregations=["naive"], **options)


@pytest.mark.parametrize("how", IMPORTS)
def test_an_edited_helper_takes_effect_in_a_live_process(once, how, monkeypatch):
    top, inside, helper = IMPORTS[how]
    Path("mine.py").write_text(MODEL.format(top=top, inside=inside))
    Path(helper).parent.mkdir(parents=True, exist_ok=True)
    Path(helper).write_text("VALUE = 0.1")
    monkeypatch.syspath_prepend(".")
    users_own = importlib.import_module(helper.removesuffix(".py").replace("/", "."))
    for value in (0.2, 0.7, 0.2):
        Path(helper).write_text(f"VALUE = {value}")  # the same size, within the same second
        assert value_of(once(classifiers=["mine.py:Mine"]), "mine.py:Mine") == value
    assert sys.modules[users_own.__name__] is users_own


def test_an_edit_during_a_run_does_not_reach_it(tmp_path):
    (tmp_path / "mine.py").write_text(MODEL.format(top="import late", inside="value = late.VALUE"))
    (tmp_path / "late.py").write_text("VALUE = 0.1")
    origin = MethodLoader([tmp_path])._origin("mine:Mine")
    (tmp_path / "late.py").write_text("VALUE = 0.9")
    with origin.active():
        model = origin.load()()
        model.fit(None, np.zeros((1, 1)))
        assert model.predict_proba(np.zeros((1, 1))) == 0.1


def test_an_edited_package_on_pythons_path_takes_effect(once, tmp_path, monkeypatch):
    (package := tmp_path / "elsewhere" / "labkit").mkdir(parents=True)
    (package / "__init__.py").write_text("from .models import Mine")
    (package / "models.py").write_text(MODEL.format(top="from .v import V", inside="value = V"))
    monkeypatch.syspath_prepend(package.parent)
    for value in (0.2, 0.7):
        (package / "v.py").write_text(f"V = {value}")
        assert value_of(once(classifiers=["labkit:Mine"]), "labkit:Mine") == value


@pytest.mark.parametrize("folder", ["weights", "./weights", ["weights"]])
def test_a_folder_that_a_parameter_names_is_watched(once, folder):
    inside = "value = float(open('weights/w').read()) if self.folder else 0"
    Path("mine.py").write_text(MODEL.format(top="", inside=inside))
    Path("weights").mkdir()
    settings = {"classifier.m.use": "mine.py:Mine", "classifier.m.folder": folder}
    for value in (0.2, 0.7):
        Path("weights/w").write_text(str(value))
        assert value_of(once(classifiers=["m"], settings=settings), "m") == value


def test_separators_are_not_taken_for_folders_and_a_huge_folder_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("big").mkdir()
    for number in range(4):
        Path(f"big/{number}").touch()
    odd = dict(enumerate(["/", ".", "..", "", "~", "//", "a\0b", "x" * 5000]))
    assert named_files.fingerprint_named_files(odd) == {}
    monkeypatch.setattr(named_files, "MAX_FILES", 3)
    with pytest.raises(InputError, match="over 3 files"):
        named_files.fingerprint_named_files({"model": "big"})


def test_redefining_an_embedding_renews_every_cell_that_has_it(once):
    def start(min_df, classifiers, **options):
        settings = {"embedding.e.use": "tfidf", "embedding.e.min_df": min_df}
        settings |= {"classifier.near.use": "knn"} if "near" in classifiers else {}
        return once(embeddings=["e"], classifiers=classifiers, settings=settings, **options)

    before = start(1, ["logreg", "near"]).score_table("near")
    after, fresh = start(20, ["logreg"]), start(20, ["near"], out="fresh")
    assert after.score_table("near").equals(fresh.score_table("near"))
    assert not after.score_table("near").equals(before)
    assert icdbench.verify(after, jobs=1).reproduced


def test_redefining_a_member_renews_its_ensemble(once):
    def start(k, classifiers, **options):
        settings = {"classifier.m.use": "knn", "classifier.m.k": k}
        settings |= {"classifier.v.use": "voting", "classifier.v.members": ["m"]}
        return once(classifiers=classifiers, settings=settings, **options)

    start(1, ["v"])
    renewed = start(15, ["m"])
    assert renewed.score_table("v").equals(start(15, ["v"], out="fresh").score_table("v"))


def test_an_outdated_cell_that_cannot_be_renewed_is_withdrawn(once):
    Path("mine.py").write_text(MODEL.format(top="", inside="value = 0.5"))
    settings = {"embedding.e.use": "tfidf"}
    once(embeddings=["e"], classifiers=["mine.py:Mine"], settings=settings)
    Path("mine.py").unlink()
    done = once(embeddings=["e"], settings=settings | {"embedding.e.min_df": 20})
    assert [cell.classifier for cell in done.failed] == ["mine.py:Mine"]
    assert set(done.results["classifier"]) == {"logreg"}
