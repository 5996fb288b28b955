"""Many models over many blocks, compared by their ranks (Demšar, 2006)."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt

import numpy as np
import pandas as pd
from scipy import stats

from icdbench.errors import InputError
from icdbench.stats.comparison import format_p
from icdbench.stats.differences import ROUNDING

_DECIMALS = round(-np.log10(ROUNDING))


@dataclass(frozen=True, eq=False)
class RankTest:
    """Friedman's test and Nemenyi's follow-up; see `friedman`."""

    table: pd.DataFrame
    higher_is_better: bool
    alpha: float
    descriptive: bool

    @property
    def blocks(self) -> int:
        return len(self.table)

    @property
    def models(self) -> int:
        return len(self.table.columns)

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Best first; rank 1 is the best, and ties share their ranks."""
        ranks = self.table.round(_DECIMALS).rank(axis=1, ascending=not self.higher_is_better)
        return ranks.mean().sort_values(kind="stable")

    @property
    def concordance(self) -> float:
        """Kendall's W, the effect size: 1 where every block ranks the models alike."""
        spread = ((self.mean_ranks - (self.models + 1) / 2) ** 2).sum()
        return float(12 * spread / (self.models**3 - self.models))

    @property
    def f(self) -> float:
        """Iman and Davenport's less conservative statistic."""
        discord = 1 - self.concordance
        return (self.blocks - 1) * self.concordance / discord if discord > ROUNDING else inf

    @property
    def p(self) -> float:
        """Of `f`; never below the exact chance that all blocks agree."""
        freedom = self.models - 1
        all_agree = np.prod(1 / np.arange(1, self.models + 1)) ** (self.blocks - 1)
        return float(max(stats.f.sf(self.f, freedom, freedom * (self.blocks - 1)), all_agree))

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's: mean ranks at least this far apart differ significantly."""
        q = stats.studentized_range.ppf(1 - self.alpha, self.models, inf) / sqrt(2)
        return float(q * sqrt(self.models * (self.models + 1) / (6 * self.blocks)))

    @property
    def cliques(self) -> list[list[str]]:
        """The longest runs of models that Nemenyi's test cannot tell apart: a diagram's bars."""
        ranks = self.mean_ranks
        ends = np.searchsorted(ranks, ranks + self.critical_difference)
        return [
            list(ranks.index[start:end])
            for start, end in enumerate(ends)
            if end - start > 1 and (start == 0 or end > ends[start - 1])
        ]

    @property
    def description(self) -> str:
        blocks = self.table.index.name or "blocks"
        text = (
            f"Mean ranks of {self.models} models over {self.blocks} {blocks}. Friedman test with "
            f"Iman-Davenport correction: {format_p(self.p)}, Kendall's W = {self.concordance:.2f}. "
            f"Nemenyi critical difference at the {self.alpha:g} level: "
            f"{self.critical_difference:.2f}."
        )
        caveat = f" Descriptive only: the {blocks} are not independent."
        return text + caveat if self.descriptive else text


def friedman(
    table: pd.DataFrame, higher_is_better: bool = True, alpha: float = 0.05, *, independent: bool
) -> RankTest:
    """Rank models within each block.

    Parameters
    ----------
    table : pandas.DataFrame
        A row for each block and a column for each model. Blocks with a NaN are left out.
    higher_is_better : bool
    alpha : float
        The level of the critical difference.
    independent : bool
        True for separate data sets. Folds share training data and labels share patients, so a
        test over either is marked as descriptive.
    """
    table = table.dropna()
    if not can_rank(table):
        raise InputError("A rank test needs 3 models and 2 blocks with no missing value, or more.")
    return RankTest(table, higher_is_better, alpha, descriptive=not independent)


def can_rank(table: pd.DataFrame) -> bool:
    """Whether `table`, as `friedman` takes it, has enough models and whole blocks."""
    return len(table.columns) >= 3 and len(table.dropna()) >= 2
