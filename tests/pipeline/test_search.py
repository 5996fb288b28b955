import numpy as np
import pytest

from icdbench.errors import InputError


def test_a_search_applies_only_to_the_models_that_its_setting_reaches(run):
    grid = {
        "search.grid.classifier.knn.k": [1, 9],
        "search.grid.aggregation.fuzzy.threshold": [0.7, 0.9],
    }
    done = run(classifiers=["knn", "logreg", "majority"], settings=grid)
    variants = done.results.query("variant != ''").groupby(["aggregation", "classifier"]).size()
    assert variants.to_dict() == {("fuzzy", "knn"): 4, ("fuzzy", "logreg"): 2, ("naive", "knn"): 2}


def test_the_best_value_on_validation_is_the_one_that_is_fitted(run):
    size = {"synthetic.patients": 200, "synthetic.notes": 900, "synthetic.words": 130}
    options = {"embeddings": ["bow"], "quick": True}
    searched = run(
        "paper2021", settings=size | {"search.grid.classifier.logreg.C": [1e-7, 1]}, **options
    )
    tried = searched.results.query("variant != ''").set_index("variant")["value"]
    best = float(tried.idxmax().partition("=")[2])
    cell = searched.cells[-1]
    assert tried.nunique() == 2
    assert searched.records[cell].chosen == {"test": {"classifier.logreg.C": best}}

    fixed = run("paper2021", settings=size | {"classifier.logreg.C": best}, **options)
    assert (fixed.results["variant"] == "").all()
    np.testing.assert_array_equal(*(each.scores(cell)["test"].scores for each in (searched, fixed)))


@pytest.mark.parametrize(
    ("key", "message"),
    [("classifier.knn.kk", "Did you mean 'k'"), ("evaluation.folds", "cannot vary")],
)
def test_a_bad_search_is_refused_at_once(run, key, message):
    with pytest.raises(InputError, match=message):
        run(settings={f"search.grid.{key}": [3, 5]})
