"""A set of wordings, indexed for matching."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.wordings.roots import synonyms
from icdbench.wordings.spellings import Spellings

MOST_ROOTS = 8  # of a wording; longer titles are variants of shorter ones, and most of the work
_SYNONYM = 0.99  # what a synonym counts for, so that the root itself is preferred
_ANCHORS = 2


@dataclass(frozen=True, repr=False)  # the default repr would print words of the notes
class Lexicon:
    """Wordings, each a set of roots that names a label.

    Attributes
    ----------
    roots : ndarray of str
    weight : ndarray of float32
        How much each root says.
    starts, members : ndarray of int32
        Wording ``i`` has the roots ``members[starts[i]:starts[i + 1]]``, the weightiest first.
    label : ndarray of int32
        Of each wording.
    is_strict : ndarray of bool
        Whether a wording counts only where a sentence has all its roots, which is far less work.
    """

    roots: np.ndarray
    weight: np.ndarray
    starts: np.ndarray
    members: np.ndarray
    label: np.ndarray
    is_strict: np.ndarray

    @classmethod
    def of(
        cls,
        wordings: Sequence[Sequence[str]],
        labels: Sequence[int],
        weights: pd.Series,
        is_strict: np.ndarray | None = None,
    ) -> "Lexicon":
        """From each wording's distinct roots, its label, and the `weights` by root."""
        lengths = np.fromiter(map(len, wordings), np.int32, len(wordings))
        flat = np.array([root for wording in wordings for root in wording], object)
        members, roots = pd.factorize(flat)
        weight = weights.reindex(roots).to_numpy(np.float32)
        order = np.lexsort((-weight[members], np.repeat(np.arange(len(lengths)), lengths)))
        starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
        members = members[order].astype(np.int32)
        strict = np.zeros(len(lengths), bool) if is_strict is None else is_strict
        return cls(roots.astype(str), weight, starts, members, np.array(labels, np.int32), strict)

    def __len__(self) -> int:
        return len(self.label)

    @cached_property
    def anchored(self) -> sparse.csr_array:
        """Roots × wordings. A wording is looked for only where one of its weightiest roots is."""
        wording = np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))
        anchors = np.where(self.is_strict[wording], 1, _ANCHORS)
        is_anchor = np.arange(len(wording)) - self.starts[wording] < anchors
        entries = (np.ones(is_anchor.sum(), bool), (self.members[is_anchor], wording[is_anchor]))
        return sparse.csr_array(entries, (len(self.roots), len(self)))

    def senses(self, roots: Sequence[str], loosely: bool) -> sparse.csr_array:
        """Some `roots` of notes × those of the lexicon: how far one counts as the other, up to 1.

        If `loosely`, synonyms and near spellings count too.
        """
        entries = []
        for row, root in enumerate(roots):
            if root in self._numbers:
                entries.append((row, self._numbers[root], 1.0))
            for meant in synonyms().get(root, ()) if loosely else ():
                if meant in self._numbers:
                    entries.append((row, self._numbers[meant], _SYNONYM))
        rows, columns, values = np.array(entries, np.float64).reshape(-1, 3).T
        places = (rows.astype(np.int32), columns.astype(np.int32))
        senses = sparse.csr_array(
            (values.astype(np.float32), places), (len(roots), len(self.roots))
        )
        return senses.maximum(self._spellings.nearest(roots)) if loosely else senses

    def numbers(self, roots: Sequence[str]) -> np.ndarray:
        """The position of each of some `roots` among the lexicon's, or -1."""
        return np.array([self._numbers.get(root, -1) for root in roots], np.int64)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {root: number for number, root in enumerate(self.roots.tolist())}

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.roots.tolist())
