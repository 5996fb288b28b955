"""Tokenised documents."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from icdbench.compiling import kernel
from icdbench.errors import InputError
from icdbench.text.counting import count_matrix


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents as word ids. Document ``i`` is ``ids[starts[i]:ends[i]]``.

    Attributes
    ----------
    ids
        int32 positions in `words`. Stop words are already gone.
    starts, ends
        int64, one per document.
    words
        The distinct words, case-folded and unstemmed.
    terms
        Their distinct stems, sorted.
    term_of
        int32, each word's position in `terms`.
    """

    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    words: list[str]
    terms: list[str]
    term_of: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents and {self.lengths.sum():,} tokens>"

    @property
    def lengths(self) -> np.ndarray:
        """The number of tokens in each document."""
        return self.ends - self.starts

    def take(self, rows: ArrayLike | slice) -> "Corpus":
        """Select some documents. Tokens and vocabulary are shared, not copied.

        Parameters
        ----------
        rows
            Positions, a mask or a slice.
        """
        return replace(self, starts=self.starts[rows], ends=self.ends[rows])  # type: ignore[index]

    def join(self, document: ArrayLike, n_documents: int) -> "Corpus":
        """Run notes together into documents.

        Parameters
        ----------
        document
            Each note's document: -1 to leave it out, and otherwise ascending.
        n_documents
            The number of rows to return. A document without notes is empty.
        """
        rows, owner = notes_in_documents(document, len(self))
        if len(owner) and owner[-1] >= n_documents:
            raise InputError(f"Document numbers must be below n_documents, {n_documents}.")
        notes = self.take(rows)._packed()
        offsets = np.append(notes.starts, len(notes.ids))
        edges = offsets[np.searchsorted(owner, np.arange(n_documents + 1))]
        return replace(notes, starts=edges[:-1], ends=edges[1:])

    def alone(self) -> "Corpus":
        """These documents as if no others had been tokenised with them: nothing is shared."""
        ids, ends = _gather(self.ids, self.starts, self.ends), np.cumsum(self.lengths)
        used = _renumber(ids, len(self.words))
        kept_terms, term_of = np.unique(self.term_of[used], return_inverse=True)
        return Corpus(
            ids=ids,
            starts=np.append(0, ends)[:-1],
            ends=ends,
            words=[self.words[word] for word in used.tolist()],
            terms=[self.terms[term] for term in kept_terms.tolist()],
            term_of=term_of.astype(np.int32),
        )

    def counts(self) -> csr_matrix:
        """Documents × terms, as float32 counts with sorted indices."""
        return count_matrix(self.ids, self.starts, self.ends, self.term_of, len(self.terms))

    def word_lists(self) -> "TokenLists":
        """Each document's words, made on demand."""
        return TokenLists(self, np.array(self.words, dtype=object))

    def term_lists(self) -> "TokenLists":
        """Each document's terms, made on demand."""
        return TokenLists(self, np.array(self.terms, dtype=object)[self.term_of])

    def _packed(self) -> "Corpus":
        """The same documents, with `ids` holding just their tokens, in order."""
        lengths = self.lengths
        ends = np.cumsum(lengths)
        if len(self) and np.array_equal(self.starts[1:], self.ends[:-1]):
            ids = self.ids[self.starts[0] : self.ends[-1]]
        else:
            ids = _gather(self.ids, self.starts, self.ends)
        return replace(self, ids=ids, starts=ends - lengths, ends=ends)

    def __getstate__(self) -> dict[str, Any]:
        # A small selection leaves the other tokens behind, and each word list travels as one
        # string, since joblib pickles a list item by item in Python.
        corpus = self._packed() if 2 * self.lengths.sum() < len(self.ids) else self
        return vars(corpus) | {"words": " ".join(self.words), "terms": " ".join(self.terms)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, words=state["words"].split(), terms=state["terms"].split())


@dataclass(frozen=True, eq=False, repr=False)
class TokenLists:
    """A corpus as lists of strings, one at a time, as often as asked. gensim reads these.

    Attributes
    ----------
    corpus
        The documents.
    spelling_of
        The string to give for each word id.
    """

    corpus: Corpus
    spelling_of: np.ndarray

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, row: int) -> list[str]:
        corpus = self.corpus
        return self.spelling_of[corpus.ids[corpus.starts[row] : corpus.ends[row]]].tolist()

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.__getitem__, range(len(self)))


def notes_in_documents(document: ArrayLike, n_notes: int) -> tuple[np.ndarray, np.ndarray]:
    """Check which document each note is in, and drop the notes that are in none.

    Parameters
    ----------
    document
        Each note's document: -1 to leave it out, and otherwise ascending.
    n_notes
        How many notes there are.

    Returns
    -------
    rows, owner : numpy.ndarray
        The rows of the notes that are in a document, and the document of each.
    """
    document = np.asarray(document)
    if document.shape != (n_notes,) or (n_notes and document.dtype.kind not in "iu"):
        raise InputError(f"Give one whole document number for each of the {n_notes} notes.")
    rows = np.flatnonzero(document >= 0)
    owner = document[rows].astype(np.int64)
    if (np.diff(owner) < 0).any():
        raise InputError("Notes are out of order. Sort them by document, then oldest first.")
    return rows, owner


@kernel()
def _gather(ids: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    gathered = np.empty((ends - starts).sum(), np.int32)
    position = 0
    for row in range(len(starts)):
        for word in ids[starts[row] : ends[row]]:
            gathered[position] = word
            position += 1
    return gathered


@kernel()
def _renumber(ids: np.ndarray, n_words: int) -> np.ndarray:
    """Number the words of `ids` in order of appearance, in place. Returns their old numbers."""
    new, old, found = np.full(n_words, -1, np.int32), np.empty(n_words, np.int32), 0
    for position in range(len(ids)):
        word = ids[position]
        if new[word] < 0:
            new[word], old[found] = found, word
            found += 1
        ids[position] = new[word]
    return old[:found]
