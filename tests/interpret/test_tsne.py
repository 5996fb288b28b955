import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from icdbench.interpret.tsne import embed_points, has_several_codes


def test_the_regions_land_on_planted_clusters_and_repeat():
    rng = np.random.default_rng(0)
    cluster = rng.integers(0, 6, 200)
    X = sparse.csr_matrix(np.eye(60)[cluster] * 10 + rng.random((200, 60)))
    truth = np.column_stack([cluster == 0, cluster == 1])
    found, again = (embed_points(X, truth, ["a", "b"], 1, 150, cluster == 1) for _ in range(2))
    assert found == again
    assert found["svd"] == 50
    assert found["several_codes"] == len(found["positive"]["b"]) / 150
    assert all(each["several_codes"] == each["prevalence"]["b"] for each in found["regions"])
    assert len(found["x"]) == len(set(found["rows"])) == 150
    assert set(cluster[np.array(found["rows"])[found["positive"]["b"]]]) == {1}
    shares = sorted(tuple(region["prevalence"].values()) for region in found["regions"])
    assert shares == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    "X", [np.ones((1, 99)), np.eye(2, 99), np.eye(3, 1), np.eye(4), np.zeros((9, 3))]
)
def test_tiny_inputs_give_finite_points(X):
    found = embed_points(X, np.eye(len(X), 1, dtype=bool), ["a"], seed=0)
    assert len(json.loads(json.dumps(found, allow_nan=False))["y"]) == len(X)


def test_several_codes_counts_the_whole_chapter_in_both_versions():
    recorded = [["I10", "I639"], ["I509", "E119"], [], ["4019", "4280"], ["I480", "I10"]]
    rows = [
        (document, code, 10 if code[0].isalpha() else 9)
        for document, codes in enumerate(recorded)
        for code in codes
    ]
    codes, chosen = (
        pd.DataFrame(rows, columns=["document", "code", "version"]),
        np.arange(3, -1, -1),
    )
    assert has_several_codes(codes, chosen, ["I48", "I50"]).tolist() == [True, False, False, True]
    for labels in (["I50", "E11"], ["1", "7"], ["fever"]):
        assert has_several_codes(codes, chosen, labels) is None
