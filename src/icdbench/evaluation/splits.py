"""Splits of documents that keep each group (patient) whole."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import GroupKFold

from icdbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Partition:
    """One fit: the rows to train on, and the rows to score by split name."""

    name: str
    train: np.ndarray
    scored: dict[str, np.ndarray]

    @property
    def test(self) -> np.ndarray:
        """The scored rows, split after split."""
        return np.concatenate([self.train[:0], *self.scored.values()])

    @property
    def rows(self) -> np.ndarray:
        """The rows that are trained on or scored, in order."""
        return np.sort(np.concatenate([self.train, self.test]))


def cross_validate(rows: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> list[Partition]:
    """Partitions "fold-1"... of `rows`.

    Parameters
    ----------
    rows : ndarray
        The documents to split.
    groups : ndarray
        The group of every document of the data set.
    folds, seed : int
    """
    found = len(np.unique(groups[rows]))
    if found < folds:
        raise InputError(
            f"{folds} folds need at least {folds} patients, and there are {found}. "
            "Lower evaluation.folds, or see `icdbench inspect` for what the filters left out."
        )
    splits = GroupKFold(folds, shuffle=True, random_state=seed).split(rows, groups=groups[rows])
    return [
        Partition(f"fold-{number}", rows[train], {f"fold-{number}": rows[test]})
        for number, (train, test) in enumerate(splits, 1)
    ]


def hold_out(
    rows: np.ndarray, groups: np.ndarray, shares: dict[str, float], seed: int
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The rows that are left for training, and those of each named share of the groups.

    Parameters
    ----------
    rows, groups, seed
        As for `cross_validate`.
    shares : dict
        The share of the groups that each split takes.
    """
    order = np.random.default_rng(seed).permutation(np.unique(groups[rows]))
    sizes = [max(1, round(share * len(order))) for share in shares.values()]
    if sum(sizes) >= len(order):
        raise InputError(
            f"{len(order)} patients are too few to split into training, validation and test. "
            "See `icdbench inspect` for what the filters left out."
        )
    parts = np.split(order, np.cumsum(sizes, dtype=int))
    sides = [rows[np.isin(groups[rows], part)] for part in parts]
    return sides[-1], dict(zip(shares, sides[:-1], strict=True))


def subset(partition: Partition, share: float, seed: int) -> Partition:
    """A random `share` of each side of a `partition`, drawn from `seed`."""
    random = np.random.default_rng(seed)

    def draw(rows: np.ndarray) -> np.ndarray:
        return np.sort(random.choice(rows, max(1, round(share * len(rows))), replace=False))

    scored = {split: draw(rows) for split, rows in partition.scored.items()}
    return Partition(partition.name, draw(partition.train), scored)
