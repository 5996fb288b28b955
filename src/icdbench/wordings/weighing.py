"""How much each root says: more, the fewer titles and notes have it."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from icdbench.text.counting import count_matrix
from icdbench.wordings.matching import Tokens
from icdbench.wordings.official import title_rarity

_RAREST_IN_NOTES = 5.0
_RAREST_IN_TITLES = 6.0
_LEAST_WEIGHT = 0.2


def root_weights(tokens: Tokens, roots: Sequence[str], others: Iterable[str]) -> pd.Series:
    """The weight of the `roots` that the `tokens` are numbered by, and of some `others`."""
    starts, every = tokens.starts, np.arange(len(roots), dtype=np.int32)
    documents = count_matrix(tokens.root, starts[:-1], starts[1:], every, len(roots)).getnnz(axis=0)
    names = pd.Index(sorted({*roots, *others}), dtype=object)
    documents = pd.Series(documents, pd.Index(roots, dtype=object)).reindex(names, fill_value=0)
    in_notes = np.log(len(starts) / (documents + 1))
    in_titles = title_rarity().reindex(names).fillna(in_notes + 1)
    clipped = in_notes.clip(upper=_RAREST_IN_NOTES) + in_titles.clip(upper=_RAREST_IN_TITLES)
    return clipped / 2 + _LEAST_WEIGHT
