import json

import numpy as np
import pytest
from scipy import sparse

from icdbench.interpret.tsne import embed_points


def test_the_regions_land_on_planted_clusters_and_repeat():
    rng = np.random.default_rng(0)
    cluster = rng.integers(0, 6, 200)
    X = sparse.csr_matrix(np.eye(60)[cluster] * 10 + rng.random((200, 60)))
    truth = np.column_stack([cluster == 0, cluster == 1])
    found = embed_points(X, truth, ["a", "b"], seed=1, limit=150)
    assert found == embed_points(X, truth, ["a", "b"], seed=1, limit=150)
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
