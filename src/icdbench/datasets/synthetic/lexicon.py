"""Every piece of text that a note can hold, numbered, so that notes are built as integers."""

import re
import tomllib
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.synthetic.conditions import conditions

MISSPELT_WORDS, TYPOS_PER_WORD, TYPO_SHARE = 1500, 6, 0.012
VARIANTS_PER_SENTENCE = 40
GUIDE_SIZE = 1 << 16


class Mention(IntEnum):
    """How a sentence speaks of a condition."""

    AFFIRMED = 0
    CLUE = 1
    NEGATED = 2
    HISTORY = 3
    FAMILY = 4
    SUSPECTED = 5


class Form(IntEnum):
    """A word's place in its sentence."""

    INNER = 0
    FIRST = 1
    COMMA = 2
    LAST = 3
    LINE_END = 4


class Lexicon:
    """The pieces of one style of note: each word in each `Form`, then whole sentences.

    It does not depend on the data's seed, so all data sets of a style share one language.
    """

    def __init__(self, style: str) -> None:
        self._style = style
        own = language()["styles"][style]
        rng = np.random.default_rng(list(style.encode()))
        words, weights = self._vocabulary(rng, own["words"].split())
        self.n_words = len(words)
        self._cumulative = np.cumsum(weights) / weights.sum()
        self._cumulative[-1] = 1
        self._guide = self._search(np.arange(GUIDE_SIZE + 1) / GUIDE_SIZE).astype(np.int32)

        self._sentences: list[str] = []
        first, *later = own["headings"]
        self.headings = self._add([f"{first}\n"] + [f"\n\n{heading}\n" for heading in later])
        stock = own["sentences"] * VARIANTS_PER_SENTENCE
        self.stock = self._add([f"{_fill_numbers(rng, sentence)} " for sentence in stock])
        blocks = [self._add(sentences) for sentences in self._wordings(rng)]
        self._block_start = np.array([block[0] for block in blocks])
        self._block_size = np.array([len(block) for block in blocks])

        self.pieces = pa.concat_arrays([*_forms(words), pa.array(self._sentences)])
        self.word_count = np.ones(len(self.pieces), np.int32)
        self.word_count[-len(self._sentences) :] = [len(s.split()) for s in self._sentences]

    def words_at(self, quantiles: np.ndarray) -> np.ndarray:
        """The words at these points of the Zipf distribution. A table settles most of them."""
        cell = (quantiles * GUIDE_SIZE).astype(np.intp)
        words = self._guide[cell]
        unsettled = np.flatnonzero(words != self._guide[1:][cell])
        words[unsettled] = self._search(quantiles[unsettled])
        return words

    def mentions(
        self, rng: np.random.Generator, condition: np.ndarray, kind: np.ndarray
    ) -> np.ndarray:
        """A sentence for each condition and `Mention`, leaning to the style's favoured terms."""
        block = condition * len(Mention) + kind
        choice = rng.random(len(block)) ** 1.6 * self._block_size[block]
        return self._block_start[block] + choice.astype(int)

    def _vocabulary(self, rng: np.random.Generator, own: list[str]) -> tuple[list[str], np.ndarray]:
        """Real words, then coined ones, then typos, with their weights."""
        words = ranked_words(rng, own)
        # As in real text, the tail falls faster than the head.
        rank = np.arange(len(words))
        return with_typos(rng, words, (rank + 4.0) ** -1.1 / (1 + rank / 1500))

    def _wordings(self, rng: np.random.Generator) -> Iterator[list[str]]:
        """The sentences for each condition and each `Mention` of it, the favoured ones first."""
        # Clinics favour a condition's full name, and wards its shorthand.
        order = 1 if self._style == "outpatient" else -1
        for condition, kind in product(conditions(), Mention):
            terms = condition.clues if kind is Mention.CLUE else condition.names
            pairs = product(terms[::order], language()["mentions"][kind.name.lower()])
            yield [f"{template.format(term)} " for term, template in pairs]

    def _search(self, quantiles: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._cumulative, quantiles)

    def _add(self, sentences: list[str]) -> np.ndarray:
        start = self.n_words * len(Form) + len(self._sentences)
        self._sentences += sentences
        return np.arange(start, start + len(sentences))


@cache
def lexicon(style: str) -> Lexicon:
    return Lexicon(style)


@cache
def language() -> dict[str, Any]:
    """The word lists and sentences of data/language.toml."""
    return tomllib.loads((files(__package__) / "data" / "language.toml").read_text("utf-8"))


def ranked_words(rng: np.random.Generator, own: list[str]) -> list[str]:
    """The common, the style's `own` and the coined words, the most frequent first."""
    common = language()["words"].split()
    parts = [language()["coined"][part].split() for part in ("starts", "middles", "endings")]
    coined = ["".join(word) for word in product(*parts)]
    # All styles start from one order of the coined words, and each disturbs it.
    shared_rank = len(common) + np.random.default_rng(0).permutation(len(coined))
    rank = np.concatenate([np.arange(len(common)), 8 + 3 * np.arange(len(own)), shared_rank])
    order = np.argsort((rank + 1) * rng.lognormal(0, 0.5, len(rank)), kind="stable")
    listed = common + own + coined
    return list(dict.fromkeys(listed[index] for index in order))


def with_typos(
    rng: np.random.Generator, words: list[str], weights: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The `words` and their `weights`, followed by misspellings of the frequent ones."""
    long_enough = [i for i, word in enumerate(words[:MISSPELT_WORDS]) if len(word) > 3]
    misspelt = np.repeat(long_enough, TYPOS_PER_WORD)
    slips = zip(misspelt, rng.random(len(misspelt)), rng.integers(0, 3, len(misspelt)), strict=True)
    typos = [_misspell(words[index], where, how) for index, where, how in slips]
    return words + typos, np.append(weights, weights[misspelt] * TYPO_SHARE / TYPOS_PER_WORD)


def _misspell(word: str, where: float, how: int) -> str:
    """Drop, double or swap an inner letter."""
    at = 1 + int(where * (len(word) - 2))
    letter, following = word[at], word[at + 1]
    slip = (following, letter + letter + following, following + letter)[how]
    return word[:at] + slip + word[at + 2 :]


def _fill_numbers(rng: np.random.Generator, sentence: str) -> str:
    return re.sub(
        r"<(\d+)-(\d+)>", lambda span: str(rng.integers(int(span[1]), int(span[2]) + 1)), sentence
    )


def _forms(words: list[str]) -> list[pa.Array]:
    plain = pa.array(words)
    spellings = {
        Form.INNER: (plain, " "),
        Form.FIRST: (pc.utf8_capitalize(plain), " "),
        Form.COMMA: (plain, ", "),
        Form.LAST: (plain, ". "),
        Form.LINE_END: (plain, ".\n"),
    }
    return [pc.binary_join_element_wise(*spellings[form], "") for form in Form]
