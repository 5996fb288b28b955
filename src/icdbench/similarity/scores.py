"""Similarity of words, and of lists of words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import jellyfish
import numpy as np
from numpy.typing import ArrayLike

from icdbench.errors import InputError
from icdbench.similarity import kernels
from icdbench.similarity.bags import make_bags
from icdbench.similarity.lexicon import Lexicon, make_lexicon
from icdbench.similarity.workspace import make_workspace
from icdbench.text.corpus import Corpus

_NOT_TOKENS = "Expected a list of tokens, each a string. Split a text first, as with text.split()."


def jaro(a: str, b: str) -> float:
    """The Jaro similarity of two strings, from 0 to 1.

    This is jellyfish's: it is case-sensitive, compares graphemes, rounds half-transpositions down
    and scores an empty string 0. For many words, use `jaro_matrix`.

    Parameters
    ----------
    a, b
        The strings to compare.

    Examples
    --------
    >>> round(jaro("martha", "marhta"), 4)
    0.9444
    """
    return jellyfish.jaro_similarity(a, b)


def jaro_matrix(words_a: Sequence[str], words_b: Sequence[str]) -> np.ndarray:
    """`jaro` of every word in one list with every word in another.

    Parameters
    ----------
    words_a, words_b
        The words of the rows, and of the columns.

    Returns
    -------
    numpy.ndarray
        float64, of shape (len(words_a), len(words_b)).
    """
    if isinstance(words_a, str) or isinstance(words_b, str):
        raise InputError(_NOT_TOKENS)
    lexicon = _checked_lexicon(list(words_a) + list(words_b))
    scores = np.empty((len(words_a), len(words_b)))
    kernels.fill_jaro(lexicon, make_workspace(lexicon), scores)
    return scores


def monge_elkan(tokens_a: Sequence[str], tokens_b: Sequence[str]) -> float:
    """The mean, over `tokens_a`, of each token's best `jaro` among `tokens_b`.

    It is not symmetric, and is 0 if either list is empty. For many pairs, `monge_elkan_pairs` is
    faster.

    Parameters
    ----------
    tokens_a
        The tokens to find matches for.
    tokens_b
        The tokens to search.

    Examples
    --------
    >>> monge_elkan(["chest", "pain"], ["no", "chest", "pain"])
    1.0
    """
    return float(monge_elkan_pairs([tokens_a, tokens_b], [[0, 1]])[0])


def monge_elkan_pairs(documents: Sequence[Sequence[str]] | Corpus, pairs: ArrayLike) -> np.ndarray:
    """`monge_elkan` for many pairs of documents.

    Parameters
    ----------
    documents
        Lists of tokens, or a `Corpus`, whose unstemmed words are compared.
    pairs
        Positions in `documents`, of shape (n, 2).

    Returns
    -------
    numpy.ndarray
        n float64 scores, of each pair's first document against its second.
    """
    pairs = _checked_pairs(pairs, len(documents))
    rows, renumbered = np.unique(pairs.ravel(), return_inverse=True)
    if isinstance(documents, Corpus):
        words, ids = documents.words, documents.ids
        starts, ends = documents.starts[rows], documents.ends[rows]
    else:
        listed = list(documents)  # by position, even for a pandas column with its own index
        words, ids, starts, ends = _number_tokens([listed[row] for row in rows])
    lexicon = _checked_lexicon(words)
    bags = make_bags(ids, starts, ends, lexicon)

    order = np.argsort(pairs[:, 1], kind="stable")
    in_order, scores = np.empty(len(pairs)), np.empty(len(pairs))
    sorted_pairs = renumbered.reshape(-1, 2)[order]
    kernels.fill_scores(lexicon, bags, make_workspace(lexicon), sorted_pairs, in_order)
    scores[order] = in_order
    return scores


def _checked_pairs(pairs: ArrayLike, n_documents: int) -> np.ndarray:
    pairs = np.asarray(pairs)
    if pairs.shape in [(0,), (0, 2)]:
        return np.empty((0, 2), np.int64)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InputError(
            f"pairs must be integers of shape (n, 2), not {pairs.dtype} of shape {pairs.shape}."
        )
    if pairs.min() < 0 or pairs.max() >= n_documents:
        raise InputError(f"pairs must hold positions from 0 to {n_documents - 1}.")
    return pairs


def _checked_lexicon(words: Sequence[str]) -> Lexicon:
    try:
        return make_lexicon(words)
    except (TypeError, UnicodeError):
        raise InputError(_NOT_TOKENS) from None


def _number_tokens(
    documents: list[Sequence[str]],
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    """The distinct tokens, every token's position among them, and each document's span."""
    if any(isinstance(document, str) for document in documents):
        raise InputError(_NOT_TOKENS)
    number: dict[str, int] = defaultdict(count().__next__)  # a new token takes the next number
    try:
        lengths = np.fromiter(map(len, documents), np.int64)
        tokens = chain.from_iterable(documents)
        ids = np.fromiter(map(number.__getitem__, tokens), np.int32, lengths.sum())
    except TypeError:
        raise InputError(_NOT_TOKENS) from None
    ends = np.cumsum(lengths)
    return list(number), ids, ends - lengths, ends
