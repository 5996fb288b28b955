"""Which of a document's notes go into it."""

from itertools import pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from icdbench.errors import InputError, unknown
from icdbench.methods.contract import Contract
from icdbench.parameters import Checked
from icdbench.similarity import kernels
from icdbench.similarity.bags import make_bags
from icdbench.similarity.chance import chance_scores
from icdbench.similarity.lexicon import make_lexicon
from icdbench.similarity.workspace import make_workspace
from icdbench.text.corpus import Corpus, notes_in_documents

_SCOPES = ("next", "later")
_CHANCE_PERCENTILE = 99
_NOTES_PER_BLOCK = 4096  # whole documents go to the kernel in blocks, which bounds memory


class NaiveAggregation(BaseEstimator):
    """Keep every note."""

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="nothing", learns=False)

    def save_state(self) -> dict[str, Any]:
        """Nothing, as it learns nothing."""
        return {}

    def fit(self, notes: Corpus, document: ArrayLike) -> Self:
        """Learn nothing: `threshold_` is None. The arguments are as in `FuzzyAggregation.fit`."""
        self.threshold_ = None
        return self

    def keep(self, notes: Corpus, document: ArrayLike) -> np.ndarray:
        """True for every note. The arguments are as in `FuzzyAggregation.fit`."""
        return np.ones(len(notes), bool)


class FuzzyAggregation(Checked, BaseEstimator):
    """Purge a note when a newer one of its document nearly repeats it.

    A note goes when ``monge_elkan(older, newer) >= threshold``, on unstemmed words. The newest
    note always stays.

    Parameters
    ----------
    threshold
        A number from 0 to 1, or "calibrated" for the 99th percentile of the scores of 5,000 random
        pairs of notes from different documents.
    scope
        Compare a note with the "next" one, or with every "later" one. The second is quadratic in a
        document's notes, and gives each note that many chances to match by accident.
    random_state
        Seeds the pairs that calibrate the threshold.

    Attributes
    ----------
    threshold_ : float
        The threshold in use.
    """

    def __init__(
        self, threshold: float | str = "calibrated", scope: str = "next", random_state: int = 0
    ) -> None:
        self.threshold = threshold
        self.scope = scope
        self.random_state = random_state

    def contract(self) -> Contract:
        """What it needs from a run."""
        return Contract(input="tokens", learns=self.threshold == "calibrated", seed_name="fuzzy")

    def save_state(self) -> dict[str, Any]:
        """What `keep` needs."""
        return {"threshold_": self.threshold_}

    def fit(self, notes: Corpus, document: ArrayLike) -> Self:
        """Settle the threshold.

        Parameters
        ----------
        notes
            One row per note, by document and then oldest first.
        document
            Each note's document number, ascending. A note with -1 is ignored.
        """
        self._check_settings()
        if self.threshold == "calibrated":
            scores = chance_scores(notes, document, self.random_state)
            if len(scores) == 0:
                raise InputError(
                    "A calibrated threshold needs notes from two or more documents. "
                    "Give a number instead, such as threshold = 0.9."
                )
            self.threshold_ = float(np.percentile(scores, _CHANCE_PERCENTILE))
        else:
            self.threshold_ = float(self.threshold)
        return self

    def _check_settings(self) -> None:
        if self.scope not in _SCOPES:
            raise unknown("scope", str(self.scope), _SCOPES)
        in_range = isinstance(self.threshold, Real) and 0 <= float(self.threshold) <= 1
        if not (self.threshold == "calibrated" or in_range):
            raise InputError(
                f"threshold must be 'calibrated' or a number from 0 to 1, not {self.threshold!r}."
            )

    def keep(self, notes: Corpus, document: ArrayLike) -> np.ndarray:
        """Decide which notes stay.

        Parameters
        ----------
        notes
            One row per note, by document and then oldest first.
        document
            Each note's document number, ascending. A note with -1 is ignored.

        Returns
        -------
        numpy.ndarray
            One bool per note, False for a purged one.
        """
        check_is_fitted(self)
        rows, owner = notes_in_documents(document, len(notes))
        has_company = np.searchsorted(owner, owner, "right") - np.searchsorted(owner, owner) > 1
        rows, owner = rows[has_company], owner[has_company]
        keep = np.ones(len(notes), bool)
        if len(rows) == 0:
            return keep

        first = np.searchsorted(owner, owner)
        oldest = first if self.scope == "later" else np.maximum(first, np.arange(len(rows)) - 1)
        lexicon = make_lexicon(notes.words)
        block_starts = np.unique(first[::_NOTES_PER_BLOCK])
        for start, stop in pairwise(np.append(block_starts, len(rows))):
            block = rows[start:stop]
            bags = make_bags(notes.ids, notes.starts[block], notes.ends[block], lexicon)
            work = make_workspace(lexicon)
            kept = keep[block]
            kernels.purge(lexicon, bags, work, oldest[start:stop] - start, self.threshold_, kept)
            keep[block] = kept
        return keep
