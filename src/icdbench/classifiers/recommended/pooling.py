"""What a document's matches say about each label: the ranker's view of the wordings."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from icdbench.classifiers.recommended.dictionary import TIERS, Dictionary, Meanings, tier_of
from icdbench.compiling import kernel
from icdbench.text.cuts import FAMILY, HISTORY, NEGATED
from icdbench.wordings.matching import NAMING_COVERAGE
from icdbench.wordings.reading import Reading, is_denied

KINDS = ("official", "marked", "inferred")
# For each kind of wording: the first are of its best match, and the last four of all its matches.
FEATURES = (
    "matched",
    "trust, as log odds",
    "trust",
    "times right",
    "times wrong",
    "coverage",
    "coverage anywhere",
    "strength",
    "share of the rival's strength",
    "whole",
    "roots",
    "negated",
    "family",
    "history",
    "place in the note",
    "times learned",
    "extent",
    "learned share of the word before",
    "learned share of the word after",
    "learned share of the anchor",
    "learned share of the ends",
    "the phrase has the code's side",
    "the phrase lacks a side",
    "the code lacks the phrase's side",
    "mentions",
    "affirmed mentions",
    "greatest coverage",
    "greatest strength",
)
_KINDS, _FEATURES = len(KINDS), len(FEATURES)
_OF_BEST = FEATURES.index("mentions")
_TRUST, _COVERAGE_ANYWHERE = FEATURES.index("trust"), FEATURES.index("coverage anywhere")
_CONTEXT = FEATURES.index("learned share of the word before")
_LOG_ODDS_OF_NO_MATCH = -5.0
_PREFERENCE = np.array([1.0, 4.0, 0.5], np.float32)  # a marked match is what a coder would show
_NO_NEIGHBOUR = -0.2
_SIDE_REACH = 4  # tokens


class Pooled(NamedTuple):
    """A row for each document and label that have a match, ascending by document.

    Attributes
    ----------
    document, label : ndarray of int
    best : ndarray of shape (rows, kinds)
        The number of the best match of each kind, or -1.
    features : ndarray of shape (rows, kinds, features)
    """

    document: np.ndarray
    label: np.ndarray
    best: np.ndarray
    features: np.ndarray

    @property
    def merits(self) -> np.ndarray:
        """Rows × kinds: a first guess at the chance that each best match is right."""
        return self.features[:, :, _TRUST] * self.features[:, :, _COVERAGE_ANYWHERE]

    def rows_of(self, document: np.ndarray, label: np.ndarray) -> np.ndarray:
        """The row of each of some pairs, or -1."""
        return pd.Index(self.document << 32 | self.label).get_indexer(document << 32 | label)

    def best_match(self, document: np.ndarray, label: np.ndarray) -> np.ndarray:
        """For each of some pairs, the number of the match that is its best evidence, or -1."""
        kind = (self.merits * _PREFERENCE).argmax(axis=1)
        return np.append(self.best[np.arange(len(kind)), kind], -1)[self.rows_of(document, label)]


def pool(
    dictionary: Dictionary,
    meanings: Meanings,
    counts: np.ndarray,
    reading: Reading,
    rows: np.ndarray,
    matches: np.ndarray,
) -> Pooled:
    """Pool the `matches` in the documents `rows`. `counts` are each label's training documents."""
    lexicon, support = dictionary.lexicon, dictionary.support
    pairs = _number_pairs(matches, lexicon.label, counts)
    document, label, pair = pairs
    best = np.full((len(label), _KINDS), -1, np.int64)
    features = np.zeros((len(label), _KINDS, _FEATURES), np.float32)
    _choose(matches, pair, reading.status, support, dictionary.trust, best, features)
    starts = reading.tokens.starts
    places = (reading.status, starts[rows], starts[rows + 1])
    wordings = (lexicon.starts, dictionary.sources, dictionary.tallies, dictionary.trust)
    _describe(matches, best, places, wordings, features)
    tokens = (reading.tokens.root, reading.word, reading.phrase)
    roots = (meanings.learned_share, meanings.side)
    _describe_context(matches, best, tokens, roots, dictionary.side, features)
    features[:, :, _OF_BEST : _OF_BEST + 2] = np.log1p(features[:, :, _OF_BEST : _OF_BEST + 2])
    return Pooled(document, label, best, features)


@kernel(nogil=True)
def _number_pairs(
    matches: np.ndarray, label_of: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The document and label of each pair, and the pair of each match that counts."""
    latest = np.full(len(counts), -1, np.int64)
    document, label = np.empty(len(matches), np.int64), np.empty(len(matches), np.int64)
    pair, found = np.full(len(matches), -1, np.int64), 0
    for m in range(len(matches)):
        own = label_of[matches[m].wording]
        if counts[own] == 0 and matches[m].coverage < NAMING_COVERAGE:
            continue
        if latest[own] < 0 or document[latest[own]] != matches[m].document:
            latest[own], document[found], label[found] = found, matches[m].document, own
            found += 1
        pair[m] = latest[own]
    return document[:found], label[:found], pair


@kernel(nogil=True)
def _choose(
    matches: np.ndarray,
    pair: np.ndarray,
    status: np.ndarray,
    support: np.ndarray,
    trust: np.ndarray,
    best: np.ndarray,
    features: np.ndarray,
) -> None:
    """Find each pair's `best` matches, and fill in the features that are of all its matches."""
    merits = np.zeros(best.shape, np.float32)
    counted_to = np.full(best.shape, -1, np.int64)  # overlapping matches are one mention
    for m in range(len(matches)):
        match, row = matches[m], pair[m]
        if row < 0:
            continue
        denied, tier = is_denied(status[match.anchor]), tier_of(match)
        merit = trust[match.wording, tier, denied] * match.coverage_anywhere
        merit = np.float32(merit * (1 + 0.02 * match.strength) * (1 - 0.2 * denied))
        for kind in range(_KINDS):
            if not support[match.wording, kind]:
                continue
            if merit > merits[row, kind]:
                best[row, kind], merits[row, kind] = m, merit
            of_all = features[row, kind, _OF_BEST:]
            if tier < TIERS - 1 and match.first > counted_to[row, kind]:
                counted_to[row, kind] = match.last
                of_all[0] += 1
                of_all[1] += 1 - denied
            of_all[2] = max(of_all[2], match.coverage)
            of_all[3] = max(of_all[3], match.strength)


@kernel(nogil=True)
def _describe(
    matches: np.ndarray, best: np.ndarray, places: tuple, wordings: tuple, features: np.ndarray
) -> None:
    status, starts, ends = places
    wording_starts, sources, tallies, trust = wordings
    for row in range(len(best)):
        for kind in range(_KINDS):
            if best[row, kind] < 0:
                continue
            match, out = matches[best[row, kind]], features[row, kind]
            wording, tier, own = match.wording, tier_of(match), status[match.anchor]
            expected, seen = trust[wording, tier, is_denied(own)], tallies[wording, tier]
            start, end = starts[match.document], ends[match.document]
            out[0] = 1
            out[1] = np.log(expected / (1 - expected)) - _LOG_ODDS_OF_NO_MATCH
            out[2] = expected
            out[3] = np.log1p(seen[0, 1] + seen[1, 1])
            out[4] = np.log1p(seen[0, 0] + seen[1, 0])
            out[5] = match.coverage
            out[6] = match.coverage_anywhere
            out[7] = match.strength
            out[8] = match.strength / match.rival
            out[9] = tier < 2
            out[10] = np.log(wording_starts[wording + 1] - wording_starts[wording])
            out[11] = own == NEGATED
            out[12] = own == FAMILY
            out[13] = own == HISTORY
            out[14] = (match.anchor - start) / (end - start)
            out[15] = np.log1p(sources[wording, kind + (kind > 0)])
            out[16] = np.log1p(match.last - match.first)


@kernel(nogil=True)
def _describe_context(
    matches: np.ndarray,
    best: np.ndarray,
    tokens: tuple,
    roots: tuple,
    side: np.ndarray,
    features: np.ndarray,
) -> None:
    """A neighbour that is often part of a wording may make this another condition."""
    root, word, phrase = tokens
    learned_share, side_of_root = roots
    for row in range(len(best)):
        for kind in range(_KINDS):
            if best[row, kind] < 0:
                continue
            match, out = matches[best[row, kind]], features[row, kind, _CONTEXT:]
            first, last = match.first, match.last
            has_before = first > 0 and phrase[first - 1] == phrase[first]
            has_after = last + 1 < len(root) and phrase[last + 1] == phrase[last]
            out[0] = learned_share[word[first - 1]] if has_before else _NO_NEIGHBOUR
            out[1] = learned_share[word[last + 1]] if has_after else _NO_NEIGHBOUR
            out[2] = learned_share[word[match.anchor]]
            out[3] = min(learned_share[word[first]], learned_share[word[last]])
            own, near = side[match.wording], 0
            for token in range(max(first - _SIDE_REACH, 0), min(last + _SIDE_REACH + 1, len(root))):
                if phrase[token] == phrase[match.anchor]:
                    near |= side_of_root[root[token]]
            if own and near:
                out[4] = 1 if own & near else -1
            out[5] = own > 0 and near == 0
            out[6] = own == 0 and near > 0
