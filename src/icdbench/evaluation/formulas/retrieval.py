"""How well a document's scores rank its gold labels first. Shape: documents.

Each value is the mean over every order of the labels that tie. So the labels' order plays no part,
and constant scores earn what guessing does.
"""

import numpy as np

from icdbench.evaluation.documents import GoldRanks
from icdbench.evaluation.formulas.arithmetic import ratio
from icdbench.evaluation.sample import Sample


def precision_at(sample: Sample, k: int) -> np.ndarray:
    """The gold labels among the first `k`, divided by `k` even where fewer are ranked."""
    return _hits(sample.gold_ranks, k) / k


def r_precision(sample: Sample) -> np.ndarray:
    """Precision at the document's number of gold labels."""
    ranks = sample.gold_ranks
    return ratio(_hits(ranks, ranks.gold[ranks.document]), ranks.gold)


def average_precision(sample: Sample) -> np.ndarray:
    """The mean, over gold labels, of the precision at each one's rank; 0 for one not ranked."""
    ranks = sample.gold_ranks
    # At place j of its tie, a label has rank above + j, and expects first + (j - 1) * share hits.
    first = ranks.gold_above + 1
    share = (ranks.gold_tied - 1) / np.maximum(ranks.tied - 1, 1)
    harmonic = np.cumsum(np.append(0, 1 / np.arange(1, len(sample.columns) + 1)))
    mean_inverse_rank = (harmonic[ranks.above + ranks.tied] - harmonic[ranks.above]) / ranks.tied
    expected = share + (first - share * (ranks.above + 1)) * mean_inverse_rank
    precision = np.where(ranks.tied == 1, first / (ranks.above + 1), expected)
    return ratio(ranks.total(precision), ranks.gold)


def _hits(ranks: GoldRanks, depth: int | np.ndarray) -> np.ndarray:
    return ranks.total(np.clip((depth - ranks.above) / ranks.tied, 0, 1))
