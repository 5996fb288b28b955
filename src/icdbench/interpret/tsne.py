"""A two-dimensional map of documents, and the regions of it that are richest in labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.manifold import TSNE

from icdbench.codes.groups import group_of
from icdbench.codes.labels import grouped
from icdbench.codes.spelling import codes_of_labels

_COMPONENTS = 50
_PERPLEXITY = 30
_ITERATIONS = 500  # clusters have formed by then; later steps mostly spread them apart
_ANGLE = 0.8  # the coarse end of the Barnes-Hut range that scikit-learn calls insensitive
_GRID = 24
_REGION_CELLS = 3  # so a region is an eighth of the map's width, and of its height
_REGIONS = 2
_FEWEST_POINTS = 10  # for a region's prevalence to mean something; fewer on a small map


def embed_points(
    X: Any,
    truth: np.ndarray,
    labels: Sequence[str],
    seed: int,
    limit: int = 10_000,
    several_codes: np.ndarray | None = None,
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
    several_codes : bool array of shape (n,), optional
        Which documents have more than one code of the labels' chapter.

    Returns
    -------
    dict
        ``x``, ``y`` and ``rows`` (of ``X``) per point; ``positive``, each label's points; and up
        to two ``regions``, each with its ``box``, ``points`` and ``prevalence`` per label.
        ``svd`` is the number of dimensions after the SVD, or None if there were few enough. With
        ``several_codes``, the map and each region have the share of such points under that name.
    """
    n = X.shape[0]
    rows = np.sort(np.random.default_rng(seed).choice(n, min(n, limit), replace=False))
    points = _project(X[rows], seed).astype(np.float64).round(3)
    positive = np.asarray(truth[rows], dtype=bool)
    found: dict[str, Any] = {
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "rows": rows.tolist(),
        "positive": {
            label: np.flatnonzero(positive[:, j]).tolist() for j, label in enumerate(labels)
        },
        "regions": richest_regions(points, positive, labels),
        "svd": _svd_dimensions(len(rows), X.shape[1]),
    }
    if several_codes is not None:
        found["several_codes"] = float(several_codes[rows].mean())
        for region in found["regions"]:
            inside = _inside(points, np.array(region["box"]))
            region["several_codes"] = float(several_codes[rows][inside].mean())
    return found


def has_several_codes(
    codes: pd.DataFrame, rows: np.ndarray, labels: Sequence[str]
) -> np.ndarray | None:
    """Which documents have more than one code in the labels' chapter, whether a label or not.

    Parameters
    ----------
    codes : DataFrame
        Columns ``document``, ``code`` and ``version``, as in a cohort.
    rows : array of int
        The documents.
    labels : sequence of str

    Returns
    -------
    bool array, or None
        None unless the labels are diagnoses of one ICD chapter.
    """
    groups = {
        group_of(code.code, code.version) if code and not code.procedure else None
        for code in codes_of_labels(labels)
    }
    if len(groups) > 1 or not all(groups) or not codes["version"].any():
        return None
    found = grouped(codes[codes["document"].isin(rows)])
    counts = found["document"][found["name"].isin(groups)].value_counts()
    return np.asarray(counts.reindex(rows, fill_value=0) > 1)


def _svd_dimensions(points: int, features: int) -> int | None:
    return min(_COMPONENTS, points) if points > 1 and features > _COMPONENTS else None


def _inside(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((points >= box[:2]) & (points <= box[2:])).all(axis=1))


def _project(X: Any, seed: int) -> np.ndarray:
    n, dimensions = X.shape[0], _svd_dimensions(*X.shape)
    if dimensions:
        X = TruncatedSVD(dimensions, random_state=seed).fit_transform(X)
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
        inside = _inside(points, box)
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
