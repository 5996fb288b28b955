"""The codes that documents have on record, and how a model's labels stand to them."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.codes.descriptions import describe_labels
from icdbench.codes.hierarchy import specific_pairs
from icdbench.codes.labels import label_matrix
from icdbench.codes.whole_codes import whole_names
from icdbench.datasets.note_set import NoteSet
from icdbench.evaluation.suggestions import relation
from icdbench.suites.schema import Suite

# A note may name a code in words that its few cases did not teach. This, over the number of cases,
# is taken as the chance of that. Without it, rare codes fill the head of the unsupported list.
_UNKNOWN_WORDS = 0.1


def is_coded(note_set: NoteSet, suite: Suite) -> np.ndarray:
    """Whether each document has any code. Among a `suite`'s plain labels, none is an answer too."""
    counts = np.bincount(note_set.codes["document"], minlength=len(note_set.documents))
    return np.asarray((counts > 0) | (suite.data.code_system == "none"))


class Record:
    """Every recorded code counts here, also one that is not among the labels.

    Parameters
    ----------
    note_set : NoteSet
    labels : list of str
    suite : Suite
        The one that chose the labels.
    cases : ndarray of int
        Each label's documents in the model's run.

    Attributes
    ----------
    truth : CSR array of bool, shape (documents, labels)
    related : CSR array of bool, shape (labels, labels)
        True where one label says less than the other.
    doubt : ndarray
        For each label, the chance that a note supports it in a way that the model cannot see.
    is_coded : ndarray of bool
    """

    def __init__(
        self, note_set: NoteSet, labels: list[str], suite: Suite, cases: np.ndarray
    ) -> None:
        self.note_set, self.labels, self._settings = note_set, labels, suite.labels
        self._plain = suite.data.code_system == "none"
        codes, count = note_set.codes, len(note_set.documents)
        self.truth = label_matrix(codes, count, labels, suite.labels)
        self.doubt = _UNKNOWN_WORDS / np.maximum(cases, 1)
        self.is_coded = is_coded(note_set, suite)

        names = whole_names(codes)
        self._names = names.categories.tolist()
        entries = (np.ones(len(codes), bool), (codes["document"].to_numpy(), names.codes))
        self._recorded = sparse.csr_array(entries, shape=(count, len(self._names)))
        # Labels, then recorded codes: True where the row says less than the column.
        both = [*self.descriptions["spelling"], *self._names]
        pairs = np.empty((0, 2), np.int64) if self._plain else specific_pairs(both)
        says_less, edge = relation(pairs, len(both)), len(labels)
        self._below_label = says_less[:edge, :edge]
        self.related = self._below_label + self._below_label.T.tocsr()
        self._below_code = says_less[edge:, :edge]
        self._above_code = says_less[:edge, edge:].T.tocsr()

    @cached_property
    def descriptions(self) -> pd.DataFrame:
        """Each label's ``spelling`` and ``title``."""
        return describe_labels(self.labels, self._plain)

    def less_specific(self, rows: np.ndarray) -> sparse.csr_array:
        """For the documents `rows`, the labels that say less than a recorded code."""
        return self._recorded[rows] @ self._above_code

    def more_specific(self, rows: np.ndarray) -> sparse.csr_array:
        """For the documents `rows`, the labels that say more than a recorded code."""
        return self._recorded[rows] @ self._below_code

    def with_more_specific(self, scores: sparse.csr_array) -> sparse.csr_array:
        """For each label, the sum of the `scores` of the labels that say more than it."""
        return scores @ self._below_label.T

    def replaced_by(self, row: int, label: int) -> str:
        """The recorded code of the document `row` that is nearest above a more specific `label`."""
        above = (code for code in self._codes_of(row) if self._below_code[code, label])
        return str(max((self._names[code] for code in above), key=len))

    def codes(self, rows: np.ndarray) -> pd.DataFrame:
        """``document_id``, ``code`` and ``title`` of all that the documents `rows` have."""
        places, codes = self._recorded[rows].nonzero()
        titles = describe_labels(self._names, self._plain)["title"]
        table = {
            "document_id": self.note_set.documents["document_id"].array.take(rows[places]),
            "code": titles.index.array.take(codes),
            "title": titles.array.take(codes),
        }
        return pd.DataFrame(table)

    def labels_of_codes(self, rows: np.ndarray) -> sparse.csr_array:
        """A row for each code that the documents `rows` have: the labels that it falls under."""
        codes = self.note_set.codes
        codes = codes[codes["document"].isin(rows)]
        apart = codes.assign(document=np.arange(len(codes)))
        return label_matrix(apart, len(codes), self.labels, self._settings)

    def _codes_of(self, row: int) -> list[int]:
        start, stop = self._recorded.indptr[row : row + 2]
        return list(self._recorded.indices[start:stop].tolist())
