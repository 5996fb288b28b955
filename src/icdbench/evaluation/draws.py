"""Bootstrap draws: how often each group is picked, from a seed alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from icdbench.compiling import kernel

BLOCK = 256  # draws weighted in one pass
KEPT_BYTES = 200_000_000  # more weights than this are picked again whenever they are needed
_TILE = 32  # draws counted together, before they are turned to lie along rows


@dataclass(frozen=True)
class Draws:
    """Blocks of weights: first a draw that holds every group once, then the random ones.

    Weights that are `reused` are kept, if they fit. The other attributes are the parameters of
    `weight_blocks`.
    """

    n_groups: int
    draws: int
    seed: int
    fold: int
    halves: bool = False
    reused: bool = True

    def __iter__(self) -> Iterator[np.ndarray]:
        yield np.ones((self.n_groups, 1), np.uint8)
        keep = self.reused and self.n_groups * self.draws <= KEPT_BYTES
        yield from self._kept if keep else self._pick()

    @cached_property
    def _kept(self) -> list[np.ndarray]:
        return list(self._pick())

    def _pick(self) -> Iterator[np.ndarray]:
        return weight_blocks(self.n_groups, self.draws, self.seed, self.fold, self.halves)


def weight_blocks(
    n_groups: int, draws: int, seed: int, fold: int, halves: bool = False
) -> Iterator[np.ndarray]:
    """Blocks of groups × draws. Asking for more draws leaves the earlier ones as they were.

    Parameters
    ----------
    n_groups, draws : int
    seed, fold : int
        Together they decide the draws.
    halves : bool
        Take each group twice or not at all, by a coin toss, instead of picking with replacement.
    """
    keys = np.random.SeedSequence([seed, fold]).generate_state(draws, np.uint64)
    pick = _toss_groups if halves else _pick_groups
    for start in range(0, draws, BLOCK):
        yield pick(n_groups, keys[start : start + BLOCK])


@kernel()
def _toss_groups(n_groups: int, keys: np.ndarray) -> np.ndarray:
    weights = np.empty((n_groups, len(keys)), np.uint8)
    for group in range(n_groups):
        for draw in range(len(keys)):
            weights[group, draw] = 2 * _uniform(keys[draw], group, 2)
    return weights


@kernel()
def _pick_groups(n_groups: int, keys: np.ndarray) -> np.ndarray:
    # A byte is enough: the chance that a group is picked 256 times is below 1 / 256!.
    weights = np.empty((n_groups, len(keys)), np.uint8)
    picks = np.empty(n_groups, np.uint32)
    for first in range(0, len(keys), _TILE):
        tile = np.zeros((min(_TILE, len(keys) - first), n_groups), np.uint8)
        for draw in range(len(tile)):
            key = keys[first + draw]
            for pick in range(n_groups):
                picks[pick] = _uniform(key, pick, n_groups)
            for pick in range(n_groups):
                tile[draw, picks[pick]] += 1
        columns = weights[:, first:]
        for group in range(n_groups):
            for draw in range(len(tile)):
                columns[group, draw] = tile[draw, group]
    return weights


@kernel(inline="always")
def _uniform(key: np.uint64, position: int, limit: int) -> np.uint64:
    """SplitMix64's output at a position, scaled to [0, limit).

    It has no state, so it runs in SIMD. With NumPy's generators, picking the groups would take
    longer than scoring them.
    """
    bits = key + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)
