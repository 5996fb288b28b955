"""Grow and apply one multi-label decision tree.

Bootstrap weights are whole numbers, so every entropy is a sum of entries from a table of n log n.
"""

from typing import NamedTuple

import numpy as np

from icdbench.classifiers.products import Csr
from icdbench.compiling import kernel

_LEAF = -1
_ZEROS = -1  # stands for all the rows in which a feature is absent
_SAME_VALUE = 1e-7  # as in scikit-learn


class FeatureColumns(NamedTuple):
    """Features by column. Growing a tree sorts the columns it meets, and shuffles ``order``."""

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    is_sorted: np.ndarray
    order: np.ndarray


class Tree(NamedTuple):
    """One entry per node. A right child comes directly after its left sibling."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    shares: np.ndarray  # of positive rows, per label


@kernel()
def grow_tree(
    columns: FeatureColumns,
    Y: np.ndarray,
    drawn: np.ndarray,
    depth: int,
    n_log_n: np.ndarray,
    random: np.random.Generator,
) -> Tree:
    """Grow a tree, level by level, on the rows repeated ``drawn`` times."""
    n, n_labels = Y.shape
    room = min(2 * n, 2 ** (min(depth, 40) + 1))
    feature, left, level = np.full(room, _LEAF), np.zeros(room, np.int64), np.zeros(room, np.int64)
    threshold, shares = np.zeros(room), np.zeros((room, n_labels))
    node_of = np.zeros(n, np.int64)
    node, n_nodes = 0, 1
    while node < n_nodes:
        weights = drawn * (node_of == node)
        size, positives = weights.sum(), np.zeros(n_labels, np.int64)
        for row in np.flatnonzero(weights):
            _count(positives, Y, int(row), weights[row])
        shares[node] = positives / size
        if level[node] < depth and (positives % size).any():
            best, cut = _best_split(columns, Y, weights, positives, n_log_n, random)
            if best != _LEAF:
                feature[node], threshold[node], left[node] = best, cut, n_nodes
                level[n_nodes] = level[n_nodes + 1] = level[node] + 1
                _send_down(columns, best, cut, weights, n_nodes, node_of)
                n_nodes += 2
        node += 1
    return Tree(
        feature[:node].copy(), threshold[:node].copy(), left[:node].copy(), shares[:node].copy()
    )


@kernel()
def add_tree_scores(tree: Tree, csr: Csr, total: np.ndarray) -> None:
    """Add to each row of ``total`` the label shares of the leaf that the row reaches."""
    starts, columns, values = csr
    for row in range(len(total)):
        start, end, node = starts[row], starts[row + 1], 0
        while tree.feature[node] != _LEAF:
            at = start + np.searchsorted(columns[start:end], tree.feature[node])
            value = values[at] if at < end and columns[at] == tree.feature[node] else 0.0
            node = tree.left[node] + (value > tree.threshold[node])
        for label in range(total.shape[1]):
            total[row, label] += tree.shares[node, label]


@kernel()
def _count(positives: np.ndarray, Y: np.ndarray, row: int, weight: int) -> None:
    for label in range(len(positives)):
        positives[label] += weight * Y[row, label]


@kernel()
def _send_down(
    columns: FeatureColumns,
    feature: int,
    cut: float,
    weights: np.ndarray,
    left: int,
    node_of: np.ndarray,
) -> None:
    for row in np.flatnonzero(weights):
        node_of[row] = left + (cut < 0)
    for at in range(columns.starts[feature], columns.starts[feature + 1]):
        if weights[columns.rows[at]]:
            node_of[columns.rows[at]] = left + (columns.values[at] > cut)


@kernel()
def _best_split(
    columns: FeatureColumns,
    Y: np.ndarray,
    weights: np.ndarray,
    positives: np.ndarray,
    n_log_n: np.ndarray,
    random: np.random.Generator,
) -> tuple[int, float]:
    """The best cut among √features drawn; drawing goes on while all so far are constant."""
    order, size = columns.order, weights.sum()
    rows, values = np.empty(len(Y) + 1, np.int64), np.empty(len(Y) + 1)
    best, best_cut, least = _LEAF, 0.0, np.inf
    for tried in range(len(order)):
        if tried >= int(np.sqrt(len(order))) and best != _LEAF:
            break
        pick = tried + int(random.random() * (len(order) - tried))
        order[tried], order[pick] = order[pick], order[tried]
        n = _sorted_entries(columns, order[tried], weights, size, rows, values)
        entropy, cut = _best_cut(rows[:n], values, Y, weights, size, positives, n_log_n)
        if entropy < least:
            best, best_cut, least = order[tried], cut, entropy
    return best, best_cut


@kernel()
def _sorted_entries(
    columns: FeatureColumns,
    feature: int,
    weights: np.ndarray,
    size: int,
    rows: np.ndarray,
    values: np.ndarray,
) -> int:
    """Fill ``rows`` and ``values`` with the node's entries, ascending; return their number."""
    start, end = columns.starts[feature], columns.starts[feature + 1]
    if not columns.is_sorted[feature]:
        ascending = start + np.argsort(columns.values[start:end], kind="mergesort")
        sorted_rows, sorted_values = columns.rows[ascending], columns.values[ascending]
        for i in range(end - start):
            columns.rows[start + i], columns.values[start + i] = sorted_rows[i], sorted_values[i]
        columns.is_sorted[feature] = True
    n, absent = 0, size
    for at in range(start, end):
        rows[n], values[n] = columns.rows[at], columns.values[at]
        absent -= weights[rows[n]]
        n += weights[rows[n]] > 0
    if not absent:
        return n
    at = n
    while at > 0 and values[at - 1] > 0:
        rows[at], values[at] = rows[at - 1], values[at - 1]
        at -= 1
    rows[at], values[at] = _ZEROS, 0.0
    return n + 1


@kernel(fastmath={"reassoc"})
def _best_cut(
    rows: np.ndarray,
    values: np.ndarray,
    Y: np.ndarray,
    weights: np.ndarray,
    size: int,
    positives: np.ndarray,
    n_log_n: np.ndarray,
) -> tuple[float, float]:
    """The least entropy of two children, weighted by size and summed over labels, and its cut."""
    least, cut = np.inf, 0.0
    n_left, left = 0, np.zeros_like(positives)
    for i in range(len(rows) - 1):
        if rows[i] == _ZEROS:  # the left side is now all but the entries still to come
            n_left, left = size, positives.copy()
            for row in rows[i + 1 :]:
                n_left -= weights[row]
                _count(left, Y, row, -weights[row])
        else:
            n_left += weights[rows[i]]
            _count(left, Y, rows[i], weights[rows[i]])
        if values[i + 1] > values[i] + _SAME_VALUE:
            n_right = size - n_left
            entropy = len(left) * (n_log_n[n_left] + n_log_n[n_right])
            for label in range(len(left)):
                right = positives[label] - left[label]
                entropy -= (
                    n_log_n[np.uint64(left[label])]  # unsigned: no check for a negative index
                    + n_log_n[np.uint64(n_left - left[label])]
                    + n_log_n[np.uint64(right)]
                    + n_log_n[np.uint64(n_right - right)]
                )
            if entropy < least:
                least, cut = entropy, (values[i] + values[i + 1]) / 2
    return least, cut
