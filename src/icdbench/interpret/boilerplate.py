"""Letterheads, signatures and other stock lines, which are never evidence for a code."""

import re
import string
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from xxhash import xxh3_64_intdigest

from icdbench.text.line_breaks import restore_line_breaks
from icdbench.text.sentence_spans import Span, split_sentences

_FEWEST_PATIENTS = 5  # whose notes have a line, for it to count as repeated
_NEARLY_ALL = 0.9
_MANY_NOTES, _MOST_NOTES = 0.1, 0.6
_EDGE = 8  # lines at either end of a note
_SIDES = ("above", "below")
_FEWEST_LINES = 3  # for a note to have a head or a foot
_TELLING = 0.7  # the share of its notes that have a code, for a line to be about that code

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_SHORT_REST_OF_LINE = re.compile(r"[^\n]{0,80}$", re.MULTILINE)
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED = (string.punctuation + string.whitespace + string.digits).encode()
_SIGNATURE = re.compile(
    r"\W*(?:(?:note |report |document )?(?:electronically |digitally |e-?|co-?)?"
    r"(?:signed|authenticated|dictated|transcribed)(?: electronically)? ?(?:by\b|:)"
    r"|firmado(?: \w+)? ?(?:por\b|:)|fdo\b)",
    re.IGNORECASE,
)
_INSTITUTION = re.compile(
    r"\b(?:hospital|clinic|cl[ií]nica|cent(?:er|re|ro)|department|dept|service|servicio|unit"
    r"|unidad|institute|program(?:me)?|dr|dra|md|m\.d|rn|consultant|specialist)\b",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")


class Boilerplate:
    """The stock lines of a site's notes.

    Parameters
    ----------
    digests : ndarray of uint64
        From `learn_boilerplate`.
    """

    def __init__(self, digests: np.ndarray) -> None:
        self._digests = frozenset(digests.tolist())

    def blank(self, text: str) -> str:
        """The `text` with line breaks for its stock lines and signatures. Offsets stay valid."""
        parts, done, lined = [], 0, restore_line_breaks(text)
        for start, end in _pieces(text, lined):
            if start < done:
                continue
            if _SIGNATURE.match(text, start, end):
                rest = _SHORT_REST_OF_LINE.match(lined, end)
                end = rest.end() if rest else end
            elif _digest(text[start:end]) not in self._digests:
                continue
            parts += [text[done:start], "\n" * (end - start)]
            done = end
        return "".join([*parts, text[done:]])


def learn_boilerplate(
    notes: Sequence[str], patients: np.ndarray, truth: sparse.csr_array
) -> np.ndarray:
    """The digests of the stock lines, in which case, digits and punctuation do not count.

    Many patients have the line "Hypertension" too. So a repeated line or sentence is stock only if
    it reads like a letterhead; or if it goes with no code, and either is in most notes or always
    has the same place near the head or foot.

    Parameters
    ----------
    notes : sequence of str
    patients : ndarray
    truth : CSR array of bool
        Each note's patient, and the labels of its document.
    """
    rows = [(number, *row) for number, note in enumerate(notes) for row in _describe(note)]
    if not rows:
        return np.empty(0, np.uint64)
    pieces = pd.DataFrame(rows, columns=["note", "digest", "text", *_SIDES, "is_line"])
    pieces = pieces.drop_duplicates(["note", "digest"])
    pieces["patient"] = patients[pieces["note"]]
    pieces = pieces[pieces.groupby("digest")["patient"].transform("nunique") >= _FEWEST_PATIENTS]

    prevalence, stock = truth.mean(axis=0), []
    for digest, found in pieces.groupby("digest"):
        share = len(found) / len(notes)
        is_routine = share >= _MOST_NOTES or _has_fixed_place(found, share)
        if _is_letterhead(found) or (
            is_routine and not _goes_with_a_code(truth[found["note"].to_numpy()], share, prevalence)
        ):
            stock.append(digest)
    return np.array(stock, np.uint64)


def _describe(note: str) -> Iterator[tuple[int, str, int, int, bool]]:
    """Each piece's digest and text, the lines above and below it, and whether it fills its own."""
    lined = restore_line_breaks(note)
    lines = [line.span() for line in _LINE.finditer(lined)]
    for start, end in _pieces(note, lined):
        line = bisect_right(lines, (start, len(note))) - 1
        piece = note[start:end]
        yield _digest(piece), piece, line, len(lines) - 1 - line, lines[line] == (start, end)


def _pieces(text: str, lined: str) -> Iterator[Span]:
    """The sentences, cut at line ends too, since a header can look like a wrapped line."""
    for start, end in split_sentences(text, lined):
        if lined.find("\n", start, end) < 0:
            yield start, end
        else:
            yield from (line.span() for line in _LINE.finditer(lined, start, end))


def _digest(piece: str) -> int:
    return xxh3_64_intdigest(piece.encode(errors="replace").translate(_LOWER_CASE, _IGNORED))


def _is_letterhead(found: pd.DataFrame) -> bool:
    """Whether a piece names an institution or a clinician at head or foot, and is not prose."""
    piece = found["text"].iloc[0]
    if not _INSTITUTION.search(piece):
        return False
    words = _LONG_WORD.findall(piece)
    capitalised = sum(word[0].isupper() for word in words)
    at_edge = np.minimum(found["above"], found["below"]) < _EDGE
    return 2 * capitalised > len(words) and bool(at_edge.mean() >= _NEARLY_ALL)


def _has_fixed_place(found: pd.DataFrame, share: float) -> bool:
    # A paragraph's first sentence has a fixed place too.
    if share < _MANY_NOTES and found["is_line"].mean() < _NEARLY_ALL:
        return False
    is_lined = found["above"] + found["below"] + 1 >= _FEWEST_LINES
    counts = (found.loc[is_lined & (found[side] < _EDGE), side].value_counts() for side in _SIDES)
    return any(count.max() >= _NEARLY_ALL * len(found) for count in counts)


def _goes_with_a_code(truth: sparse.csr_array, share: float, prevalence: np.ndarray) -> bool:
    """Whether a label is usual in these notes, a `share` of all, and half as common in the rest."""
    within = truth.mean(axis=0)
    elsewhere = prevalence - share * within  # as a share of all notes
    is_marked = (within >= _TELLING) & (2 * elsewhere <= within * (1 - share))
    return share < _NEARLY_ALL and bool(is_marked.any())
