"""What every inner fold starts from, and none of which depends on a document's labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.classifiers.recommended.settings import Switches
from icdbench.codes.spelling import codes_of_labels
from icdbench.wordings.lexicon import Lexicon
from icdbench.wordings.official import Official, Roots, official_wordings
from icdbench.wordings.reading import Reading
from icdbench.wordings.roots import side_of
from icdbench.wordings.weighing import root_weights

_VAGUENESS = 2.0  # added to a title's weight, so that a title of common words says little


class Marked(NamedTuple):
    """A span that the training data gives as evidence of a document's label."""

    document: int
    label: int
    roots: Roots
    words: list[str]


class Groundwork(NamedTuple):
    """The labels' titles, and the marked spans, of which a fold takes only its own documents'.

    Attributes
    ----------
    official : list of Official
    marked : list of Marked
    weights : Series
        Of every root.
    titled : CSR array of shape (labels, the reading's roots)
        How much of one of the label's titles the root is.
    family : ndarray of int
        For each label, a number that the codes of one category share.
    traits : ndarray of shape (labels, 3)
        Whether a code ends in 9, whether in 0, and its length.
    side : ndarray of int8
        For each label, the `side_of` the roots of its own titles.
    """

    official: list[Official]
    marked: list[Marked]
    weights: pd.Series
    titled: Any
    family: np.ndarray
    traits: np.ndarray
    side: np.ndarray

    @classmethod
    def of(
        cls,
        reading: Reading,
        labels: Sequence[str],
        allowed: np.ndarray,
        marked: list[Marked],
        switches: Switches,
    ) -> "Groundwork":
        """For the training documents. Labels that are not `allowed` have no titles."""
        official = official_wordings(labels) if switches.titles else []
        official = [each for each in official if allowed[each.label]]
        others = {root for each in official for root in each.roots}
        others.update(root for each in marked for root in each.roots)
        weights = root_weights(reading.tokens, reading.roots, others)
        titles = Lexicon.of(
            [each.roots for each in official], [each.label for each in official], weights
        )
        titled = (
            _title_shares(titles, len(labels)) @ titles.senses(reading.roots, switches.variants).T
        )

        side = np.zeros(len(labels), np.int8)
        for label, roots, is_own in official:
            side[label] |= max(map(side_of, roots)) if is_own else 0
        codes = [code.code if code else "" for code in codes_of_labels(labels)]
        family = pd.factorize(pd.Index([code[:3] or f"#{i}" for i, code in enumerate(codes)]))[0]
        traits = np.array([(code[-1:] == "9", code[-1:] == "0", len(code)) for code in codes], "f4")
        return cls(
            official, marked, weights, titled.tocsr().astype(np.float32), family, traits, side
        )


def _title_shares(titles: Lexicon, n_labels: int) -> sparse.csr_array:
    wording = np.repeat(np.arange(len(titles)), np.diff(titles.starts))
    weight = titles.weight[titles.members]
    share = pd.Series(weight / (np.bincount(wording, weight)[wording] + _VAGUENESS))
    cell = titles.label[wording].astype(np.int64) * len(titles.roots) + titles.members
    largest = share.groupby(cell).max()
    places = np.divmod(largest.index.to_numpy(np.int64), max(len(titles.roots), 1))
    return sparse.csr_array((largest.to_numpy(), places), (n_labels, len(titles.roots)))
