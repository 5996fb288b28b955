"""The wordings of each label, official and learned, with how often each was right in training."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs

from icdbench.classifiers.many_labels.panels import in_threads
from icdbench.classifiers.recommended.groundwork import Groundwork
from icdbench.classifiers.recommended.inferring import infer_spans
from icdbench.classifiers.recommended.settings import Switches
from icdbench.compiling import kernel
from icdbench.wordings.lexicon import Lexicon
from icdbench.wordings.matching import NEAR_COVERAGE, find_matches
from icdbench.wordings.official import Roots
from icdbench.wordings.reading import Reading, is_denied
from icdbench.wordings.roots import side_of

OWN_TITLE, TITLE_BELOW, MARKED, INFERRED = SOURCES = range(4)
# What a match of each tier is first taken to be worth, beside a whole one.
_TIER_WORTH = np.array([1.0, 0.3, 0.24, 0.04])
TIERS = len(_TIER_WORTH)
_PSEUDO_DOCUMENTS = 1.5
_PSEUDO_DOCUMENTS_OF_A_STATUS = 3.0


class Meanings(NamedTuple):
    """Of some notes: each root's `senses` in a lexicon and `side`, each word's `learned_share`."""

    senses: Any
    learned_share: np.ndarray
    side: np.ndarray


@dataclass(frozen=True, repr=False)
class Dictionary:
    """A lexicon, and what training showed of it.

    Attributes
    ----------
    lexicon : Lexicon
    sources : ndarray of shape (wordings, 4)
        Whether it is an own title or a title below, and how often it was marked or inferred.
    tallies : ndarray of shape (wordings, tiers, 2, 2)
        Training documents, by how well they match, whether the match is denied, and their label.
    side : ndarray of int8
        That of each wording's label.
    words : ndarray of str
    learned_share : ndarray of float32
        The words of the learned wordings, and the share of each one's uses that were in those.
    """

    lexicon: Lexicon
    sources: np.ndarray
    tallies: np.ndarray
    side: np.ndarray
    words: np.ndarray
    learned_share: np.ndarray

    def look_up(self, reading: Reading, loosely: bool) -> Meanings:
        """What the roots and words of some notes mean here."""
        roots, shares = reading.roots, self._shares
        share = np.array([shares.get(word, 0) for word in reading.words], np.float32)
        sides = np.array([side_of(root) for root in roots], np.int8)
        return Meanings(self.lexicon.senses(roots, loosely), share, sides)

    @cached_property
    def _shares(self) -> dict[str, float]:
        return dict(zip(self.words.tolist(), self.learned_share.tolist(), strict=True))

    @cached_property
    def support(self) -> np.ndarray:
        """Wordings × (official, marked, inferred): whether it is of that kind."""
        is_official = self.sources[:, OWN_TITLE] + self.sources[:, TITLE_BELOW]
        return np.column_stack([is_official, self.sources[:, MARKED:]]) > 0

    @cached_property
    def trust(self) -> np.ndarray:
        """Wordings × tiers × (affirmed, denied): how often such a match is expected to be right.

        Each rate is pulled toward a broader one: a status's to its tier's, and that to the rate
        of all whole matches.
        """
        right, seen = self.tallies[..., 1], self.tallies.sum(axis=3)
        whole = _pulled(right[:, :2].sum(axis=(1, 2)), seen[:, :2].sum(axis=(1, 2)), 0.5)
        of_tier = _pulled(right.sum(axis=2), seen.sum(axis=2), whole[:, None] * _TIER_WORTH)
        trust = _pulled(right, seen, of_tier[..., None], _PSEUDO_DOCUMENTS_OF_A_STATUS)
        return trust.clip(1e-5, 1 - 1e-4).astype(np.float32)


def _pulled(right: Any, seen: Any, prior: Any, strength: float = _PSEUDO_DOCUMENTS) -> np.ndarray:
    return (right + strength * prior) / (seen + strength)


def learn_dictionary(
    reading: Reading, rows: np.ndarray, Y: Any, groundwork: Groundwork, switches: Switches
) -> Dictionary:
    """Learn from the documents `rows`, whose labels are the CSR array `Y`."""
    counts: Counter[tuple[int, Roots, int]] = Counter()
    for label, roots, is_own in groundwork.official:
        counts[label, roots, OWN_TITLE if is_own else TITLE_BELOW] = 1
    training = set(rows.tolist())
    marked = [each for each in groundwork.marked if each.document in training]
    counts.update((each.label, each.roots, MARKED) for each in marked)
    learned = Counter(word for each in marked for word in each.words)
    if switches.inferred:
        spans = infer_spans(reading, rows, Y.tocsc(), groundwork.titled)
        for label, first, length in spans.tolist():
            run = reading.tokens.root[first : first + length].tolist()
            counts[label, tuple(sorted({reading.roots[root] for root in run})), INFERRED] += 1
            if not marked:
                learned.update(reading.words[word] for word in reading.word[first : first + length])

    numbers: dict[tuple[int, Roots], int] = {}
    places = [(numbers.setdefault(key[:2], len(numbers)), key[2]) for key in counts]
    sources = np.zeros((len(numbers), len(SOURCES)), np.int32)
    sources[tuple(np.array(places, np.int64).reshape(-1, 2).T)] = list(counts.values())
    labels = [label for label, _ in numbers]
    is_only_inferred = sources[:, :INFERRED].sum(axis=1) == 0
    lexicon = Lexicon.of(
        [roots for _, roots in numbers], labels, groundwork.weights, is_only_inferred
    )
    senses = lexicon.senses(reading.roots, switches.variants)

    def tally_every(parts: list[slice]) -> np.ndarray:
        tallies = np.zeros((len(lexicon), TIERS, 2, 2), np.int32)
        for part in parts:
            matches = find_matches(lexicon, senses, reading.tokens, rows[part])
            _tally(matches, reading.status, lexicon.label, Y[part].toarray(), tallies)
        return tallies

    parts, threads = reading.blocks(rows, Y.shape[1]), effective_n_jobs(None)
    shares = [parts[first::threads] for first in range(threads)]
    tallies = reduce(np.add, in_threads(tally_every, shares))
    side = groundwork.side[lexicon.label]
    return Dictionary(lexicon, sources, tallies, side, *_shares(learned, reading, rows))


def _shares(learned: Counter[str], reading: Reading, rows: np.ndarray) -> tuple[Any, Any]:
    """Some words, and the share of their uses in the documents `rows` that were `learned`."""
    counted = np.zeros(len(reading.words), np.int64)
    for row in rows:
        np.add.at(
            counted, reading.word[reading.tokens.starts[row] : reading.tokens.starts[row + 1]], 1
        )
    uses = dict(zip(reading.words, counted.tolist(), strict=True))
    shares = [min(times / (uses.get(word, 0) + 1), 1) for word, times in learned.items()]
    return np.array(list(learned), str), np.array(shares, np.float32)


@kernel(inline="always")
def tier_of(match: Any) -> int:
    """0 for a whole match that no longer one covers, 1 if one does, 2 if near, 3 if partial."""
    if match.is_whole:
        return 1 if match.is_covered else 0
    return 2 if match.coverage > NEAR_COVERAGE else 3


@kernel(nogil=True)
def _tally(
    matches: np.ndarray, status: np.ndarray, label: np.ndarray, Y: np.ndarray, tallies: np.ndarray
) -> None:
    """Count each document once for each wording, by its best match."""
    document, best = np.full(len(label), -1, np.int32), np.zeros(len(label), np.int8)
    for match in matches:
        wording = match.wording
        grade = 2 * tier_of(match) + is_denied(status[match.anchor])
        has_label = int(Y[match.document, label[wording]])
        if document[wording] == match.document:
            if grade >= best[wording]:
                continue
            tallies[wording, best[wording] // 2, best[wording] % 2, has_label] -= 1
        document[wording], best[wording] = match.document, grade
        tallies[wording, grade // 2, grade % 2, has_label] += 1
