"""What the official titles say about each label. Nothing here reads a note or its codes."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from icdbench.classifiers.recommended.matching import TitleIndex
from icdbench.classifiers.recommended.mentions import Mentions, find_mentions, hashed, look_up
from icdbench.classifiers.recommended.phrases import AFFIRMED, Phrases
from icdbench.codes.titles import has_procedures, official_titles, titles_below_each
from icdbench.text.corpus import Corpus
from icdbench.text.tokenise import tokenise

# Words in brackets are optional by ICD convention, and what follows "without" is absent.
_INESSENTIAL = r"\([^)]*\)|\[[^\]]*\]|\bwithout\b.*"
_LONGEST_MATCHED = 8  # terms; longer titles are variants of shorter ones, and most of the work
_VAGUENESS = 3.0  # added to a title's weight, so that a title of common words never matches well


class _Titles(NamedTuple):
    corpus: Corpus
    category: np.ndarray  # of each title
    keys: np.ndarray
    categories: np.ndarray  # how many categories' titles hold each key
    n_categories: int


def title_specificity(labels: tuple[str, ...], keys: np.ndarray) -> sparse.csc_matrix:
    """Features × labels: of the categories whose titles hold a feature, the share below the label.

    Categories are counted, not titles, since a few kinds of injury have most of the titles.
    """
    title_keys = _titles(has_procedures(labels)).keys
    known, position = look_up(keys, title_keys)
    shape = (len(keys), len(title_keys))
    chosen = sparse.csr_matrix((np.ones(len(position)), (np.flatnonzero(known), position)), shape)
    return (chosen @ _specificity(labels)).astype(np.float32).tocsc()


@lru_cache(maxsize=4)
def title_index(labels: tuple[str, ...]) -> TitleIndex:
    """The short titles below each label, with each term's share of its title's weight."""
    titles = _titles(has_procedures(labels))
    term_keys = hashed(titles.corpus.terms)
    rarity = np.log(titles.n_categories / titles.categories[look_up(term_keys, titles.keys)[1]])
    terms = titles.corpus.counts()
    terms.data[:] = 1
    row, label = _rows_below(labels)
    fingerprint = terms.astype(np.uint64) @ term_keys
    repeated = pd.DataFrame({"terms": fingerprint[row], "label": label}).duplicated().to_numpy()
    kept = ~repeated & (terms.getnnz(axis=1)[row] <= _LONGEST_MATCHED)
    terms = terms[row[kept]]
    shares = sparse.diags(1 / (terms @ rarity + _VAGUENESS)) @ terms @ sparse.diags(rarity)
    used = np.flatnonzero(shares.getnnz(axis=0))
    used = used[np.argsort(term_keys[used])]
    by_term = shares[:, used].tocsc().astype(np.float32)
    return TitleIndex(term_keys[used], by_term.indptr, by_term.indices, by_term.data, label[kept])


@cache
def _titles(with_procedures: bool) -> _Titles:
    table = official_titles(with_procedures)
    corpus = tokenise(table["title"].str.replace(_INESSENTIAL, " ", regex=True))
    category = table.groupby(["version", "category"]).ngroup().to_numpy()
    mentions = _mentions(corpus, np.arange(len(corpus)), category)
    keys = np.unique(mentions.key)
    held = mentions.present @ mentions.features(keys)
    return _Titles(corpus, category, keys, held.getnnz(axis=0), held.shape[0])


@lru_cache(maxsize=4)
def _specificity(labels: tuple[str, ...]) -> sparse.csr_matrix:
    titles = _titles(has_procedures(labels))
    row, label = _rows_below(labels)
    cells, cell = np.unique(label * titles.n_categories + titles.category[row], return_inverse=True)
    mentions = _mentions(titles.corpus, row, cell)
    held = (mentions.present @ mentions.features(titles.keys)).sign()
    entries = (np.ones(len(cells)), (np.arange(len(cells)), cells // titles.n_categories))
    below = held.T @ sparse.csr_matrix(entries, (len(cells), len(labels)))
    return (sparse.diags(1 / (titles.categories + 1)) @ below).tocsr()


def _rows_below(labels: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each title below a label, and that label's number."""
    rows = titles_below_each(labels)
    return np.concatenate(rows), np.repeat(np.arange(len(rows)), [len(found) for found in rows])


def _mentions(corpus: Corpus, rows: np.ndarray, document: np.ndarray) -> Mentions:
    """Read titles as the affirmed phrases of documents."""
    order = np.argsort(document, kind="stable")
    status = np.full(len(rows), AFFIRMED)
    n_documents = int(document.max(initial=-1)) + 1
    phrases = Phrases(corpus.take(rows[order]), status, document[order], n_documents)
    return find_mentions(phrases, characters=True, pairs=True, cues=True)
