"""A two-dimensional map of documents, and the regions of it that are richest in labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE

_COMPONENTS = 50
_PERPLEXITY = 30
_ITERATIONS = 500  # clusters have formed by then; later steps mostly spread them apart
_ANGLE = 0.8  # the coarse end of the Barnes-Hut range that scikit-learn calls insensitive
_GRID = 24
_REGION_CELLS = 3  # so a region is an eighth of the map's width, and of its height
_REGIONS = 2
_FEWEST_POINTS = 10  # for a region's prevalence to mean something; fewer on a small map


def embed_points(
    X: Any, truth: np.ndarray, labels: Sequence[str], seed: int, limit: int = 10_000
) -> dict[str, Any]:
    """Place documents on a plane with t-SNE, after a truncated SVD.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, features)
        The documents' features.
    truth : bool array of shape (n, labels)
        Which labels each document has.
    labels : sequence of str
        The names of the columns of ``truth``.
    seed : int
        Seeds the sample, the SVD and t-SNE.
    limit : int
        Above this many documents, a random sample is mapped.

    Returns
    -------
    dict
        ``x``, ``y`` and ``rows`` (of ``X``) per point; ``positive``, each label's points; and up
        to two ``regions``, each with its ``box``, ``points`` and ``prevalence`` per label.
    """
    n = X.shape[0]
    rows = np.sort(np.random.default_rng(seed).choice(n, min(n, limit), replace=False))
    points = _project(X[rows], seed).astype(np.float64).round(3)
    positive = np.asarray(truth[rows], dtype=bool)
    return {
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "rows": rows.tolist(),
        "positive": {
            label: np.flatnonzero(positive[:, j]).tolist() for j, label in enumerate(labels)
        },
        "regions": richest_regions(points, positive, labels),
    }


def _project(X: Any, seed: int) -> np.ndarray:
    n, features = X.shape
    if n > 1 and features > _COMPONENTS:
        X = TruncatedSVD(min(_COMPONENTS, n), random_state=seed).fit_transform(X)
    dense = X.toarray() if sparse.issparse(X) else np.asarray(X)
    if n < 2 or np.allclose(dense, dense[0]):
        return np.zeros((n, 2))  # t-SNE divides by the spread
    return TSNE(
        perplexity=min(_PERPLEXITY, (n - 1) / 3),
        max_iter=_ITERATIONS,
        angle=_ANGLE,
        init="pca" if dense.shape[1] > 1 else "random",
        random_state=seed,
    ).fit_transform(dense)


def richest_regions(
    points: np.ndarray, positive: np.ndarray, labels: Sequence[str]
) -> list[dict[str, Any]]:
    """The boxes, not overlapping, whose count of labels most exceeds the map's average.

    Parameters
    ----------
    points : array of shape (n, 2)
        Where each document is on the map.
    positive : bool array of shape (n, labels)
        Which labels each document has.
    labels : sequence of str
        The names of the columns of ``positive``.

    Returns
    -------
    list of dict
        Up to two regions, richest first, each with its ``box`` (left, bottom, right, top), its
        number of ``points`` and the ``prevalence`` of each label in it.
    """
    if not len(points) or not np.ptp(points, axis=0).all():
        return []
    x, y = points.T
    load = positive.sum(axis=1)
    counts, xs, ys = np.histogram2d(x, y, bins=_GRID)
    excess = np.histogram2d(x, y, bins=(xs, ys), weights=load - load.mean())[0]
    # Dividing by the root of the count gives a z-score.
    richness = _window_sums(excess) / np.sqrt(np.maximum(_window_sums(counts), 1))
    richness[_window_sums(counts) < min(_FEWEST_POINTS, len(points) // 50)] = 0
    regions = []
    for _ in range(_REGIONS):
        i, j = map(int, np.unravel_index(richness.argmax(), richness.shape))
        if richness[i, j] <= 1e-9:
            break
        box = np.array([xs[i], ys[j], xs[i + _REGION_CELLS], ys[j + _REGION_CELLS]])
        inside = ((points >= box[:2]) & (points <= box[2:])).all(axis=1)
        regions.append(
            {
                "box": box.tolist(),
                "points": int(inside.sum()),
                "prevalence": dict(zip(labels, positive[inside].mean(0).tolist(), strict=True)),
            }
        )
        near = _REGION_CELLS - 1
        richness[max(0, i - near) : i + near + 1, max(0, j - near) : j + near + 1] = 0
    return regions


def _window_sums(grid: np.ndarray) -> np.ndarray:
    shape = (_REGION_CELLS, _REGION_CELLS)
    return np.lib.stride_tricks.sliding_window_view(grid, shape).sum(axis=(2, 3))
