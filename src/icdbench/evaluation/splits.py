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
        return np.concatenate([self.train[:0], *self.scored.values()])

    @property
    def rows(self) -> np.ndarray:
        return np.sort(np.concatenate([self.train, self.test]))


def cross_validate(rows: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> list[Partition]:
    """Partitions "fold-1"... of `rows`. `groups` has an entry for every document."""
    if (found := len(np.unique(groups[rows]))) < folds:
        raise InputError(
            f"{folds} folds need at least {folds} patients, and there are {found}. "
            "Lower evaluation.folds, or see `icdbench inspect` for what the cohort left out."
        )
    splits = GroupKFold(folds, shuffle=True, random_state=seed).split(rows, groups=groups[rows])
    return [
        Partition(f"fold-{number}", rows[train], {f"fold-{number}": rows[test]})
        for number, (train, test) in enumerate(splits, 1)
    ]


def hold_out(
    rows: np.ndarray, groups: np.ndarray, shares: dict[str, float], seed: int
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The rows that are left for training, and those of each named share of the groups."""
    order = np.random.default_rng(seed).permutation(np.unique(groups[rows]))
    sizes = [max(1, round(share * len(order))) for share in shares.values()]
    if sum(sizes) >= len(order):
        raise InputError(
            f"{len(order)} patients are too few to split into training, validation and test. "
            "See `icdbench inspect` for what the cohort left out."
        )
    *held, train = (
        rows[np.isin(groups[rows], part)] for part in np.split(order, np.cumsum(sizes, dtype=int))
    )
    return train, dict(zip(shares, held, strict=True))


def subset(partition: Partition, share: float, seed: int) -> Partition:
    """A random share of each side of a partition."""
    random = np.random.default_rng(seed)

    def draw(rows: np.ndarray) -> np.ndarray:
        return np.sort(random.choice(rows, max(1, round(share * len(rows))), replace=False))

    scored = {split: draw(rows) for split, rows in partition.scored.items()}
    return Partition(partition.name, draw(partition.train), scored)
