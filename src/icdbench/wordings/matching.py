"""Where documents have a lexicon's wordings, wholly or in part, in any order of words."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from icdbench.compiling import kernel
from icdbench.wordings.lexicon import MOST_ROOTS, Lexicon

NAMING_COVERAGE = 0.7  # from this on, a note names a code that training never showed
_WHOLE = 0.97  # above this, a root is neither misspelt nor apart from the others
NEAR_COVERAGE = 0.72
_LEAST_COVERAGE = 0.5
_REACH = 10  # tokens; in a note without punctuation, distant words must not add up to a title
_PER_GAP = 0.04  # the credit that a root loses for each token that stands between
_ELSEWHERE = 0.4  # the credit of a root in another sentence

MATCH = np.dtype(
    [
        ("document", np.int32),
        ("wording", np.int32),
        ("anchor", np.int32),  # the token at which it was found, and its first and last
        ("first", np.int32),
        ("last", np.int32),
        ("coverage", np.float32),  # the share of the wording's weight that the sentence has
        ("coverage_anywhere", np.float32),  # the same, with some credit for other sentences
        ("strength", np.float32),  # the weight that it has, less where some is missing
        ("rival", np.float32),  # the greatest strength of any match of the anchor
        ("is_whole", np.bool_),  # whether it has every root, with nothing between them
        ("is_covered", np.bool_),  # whether a stronger whole match has the anchor
    ]
)


class Tokens(NamedTuple):
    """Document ``i`` has the tokens ``starts[i]:starts[i + 1]``, each a `root` in a `sentence`."""

    starts: np.ndarray
    root: np.ndarray
    sentence: np.ndarray


def find_matches(
    lexicon: Lexicon, senses: sparse.csr_array, tokens: Tokens, rows: np.ndarray
) -> np.ndarray:
    """The matches in the documents `rows`, as `MATCH` records. `document` counts among those.

    `senses` is what `Lexicon.senses` gives for the roots that the tokens are numbered by.
    """
    anchored = lexicon.anchored
    return _match(
        (tokens.starts, tokens.root, tokens.sentence),
        np.asarray(rows, np.int64),
        (senses.indptr.astype(np.int32), senses.indices.astype(np.int32), senses.data),
        (anchored.indptr.astype(np.int32), anchored.indices.astype(np.int32)),
        (lexicon.starts, lexicon.members, lexicon.weight, lexicon.is_strict),
    )


@kernel(nogil=True)
def _match(
    tokens: tuple, rows: np.ndarray, senses: tuple, anchored: tuple, wordings: tuple
) -> np.ndarray:
    starts, token_root, sentence = tokens
    anchor_starts, anchor_wordings = anchored
    wording_starts, members, weight, is_strict = wordings
    matches, found = np.empty(1024, MATCH), 0
    # For each root, its latest and its next place in the list of the document's senses.
    behind, ahead = np.full(len(weight), -1, np.int32), np.full(len(weight), -1, np.int32)
    used = np.empty(MOST_ROOTS, np.int32)
    for document in range(len(rows)):
        start, stop = starts[rows[document]], starts[rows[document] + 1]
        listed = _list_senses(token_root, start, stop, senses)
        token, root, _ = listed
        following = np.empty(len(root), np.int32)
        for i in range(len(root) - 1, -1, -1):
            following[i], ahead[root[i]] = ahead[root[i]], i
        claims = np.zeros((stop - start, 2), np.float32)  # by any match, and by a whole one
        first_match = found

        for i in range(len(root)):
            behind[root[i]], ahead[root[i]] = i, following[i]
            here = token[i]
            for a in range(anchor_starts[root[i]], anchor_starts[root[i] + 1]):
                wording = anchor_wordings[a]
                begin, end = wording_starts[wording], wording_starts[wording + 1]
                total = near = anywhere = 0.0
                n_used, is_whole = 0, True
                for m in range(begin, end):
                    member = members[m]
                    places = (behind[member], ahead[member])
                    credit, far, chosen = _nearest(places, listed, sentence, here, end - begin)
                    is_found_elsewhere = m == begin and member != root[i] and chosen >= 0
                    if is_found_elsewhere or (is_strict[wording] and chosen < 0):
                        total = 0.0
                        break
                    total += weight[member]
                    near += weight[member] * credit
                    anywhere += weight[member] * far
                    is_whole &= credit > _WHOLE
                    if chosen >= 0:
                        used[n_used] = chosen
                        n_used += 1
                if total <= 0 or anywhere < _LEAST_COVERAGE * total:
                    continue
                if is_strict[wording] and near < NEAR_COVERAGE * total:
                    continue
                if found == len(matches):
                    matches = np.concatenate((matches, np.empty(found, MATCH)))
                match = matches[found]
                found += 1
                match.document, match.wording, match.anchor = document, wording, here
                match.coverage, match.coverage_anywhere = near / total, anywhere / total
                match.strength = near * near / total
                match.is_whole = is_whole
                match.first = match.last = here
                for u in range(n_used):
                    match.first, match.last = min(match.first, used[u]), max(match.last, used[u])
                    for whole in range(1 + is_whole):
                        claim = claims[used[u] - start, whole]
                        claims[used[u] - start, whole] = max(claim, match.strength)

        for k in range(first_match, found):
            match, place = matches[k], matches[k].anchor - start
            match.rival = max(claims[place, 0], match.strength)
            match.is_covered = match.strength < _WHOLE * claims[place, 1]
        for i in range(len(root)):
            behind[root[i]] = -1
    return matches[:found]


@kernel(inline="always")
def _nearest(
    places: tuple, listed: tuple, sentence: np.ndarray, here: int, size: int
) -> tuple[float, float, int]:
    """Of a root's two `places` around the token `here`: its credit near, anywhere, and its token.

    Tokens that may be the other roots of a wording of this `size` cost nothing.
    """
    token, _, likeness = listed
    near, anywhere, chosen = 0.0, 0.0, -1
    for place in places:
        if place < 0:
            continue
        anywhere = max(anywhere, likeness[place] * _ELSEWHERE)
        distance = abs(token[place] - here)
        if distance <= _REACH and sentence[token[place]] == sentence[here]:
            credit = likeness[place] * (1 - _PER_GAP * max(distance - size + 1, 0))
            if credit > near:
                near, chosen = credit, token[place]
    return near, max(near, anywhere), chosen


@kernel(nogil=True)
def _list_senses(
    token_root: np.ndarray, start: int, stop: int, senses: tuple
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sense of each token, in order: the token, the lexicon's root, and their likeness."""
    sense_starts, sense_root, sense_likeness = senses
    size = 0
    for t in range(start, stop):
        size += sense_starts[token_root[t] + 1] - sense_starts[token_root[t]]
    token, root = np.empty(size, np.int32), np.empty(size, np.int32)
    likeness = np.empty(size, np.float32)
    i = 0
    for t in range(start, stop):
        for s in range(sense_starts[token_root[t]], sense_starts[token_root[t] + 1]):
            token[i], root[i], likeness[i] = t, sense_root[s], sense_likeness[s]
            i += 1
    return token, root, likeness
