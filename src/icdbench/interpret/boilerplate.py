"""Letterheads, signatures and other stock lines, which are never evidence for a code."""

import re
import string
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from xxhash import xxh3_64_intdigest

from icdbench.text.line_breaks import restore_line_breaks
from icdbench.text.sentence_spans import Span, split_sentences

_FEWEST_PATIENTS = 5  # whose notes have a line, for it to count as repeated
_NEARLY_ALL = 0.9
_MOST_NOTES = 0.6
_EDGE = 8  # lines at either end of a note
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
    pieces = pd.DataFrame(rows, columns=["note", "digest", "text", "line", "lines"])
    pieces = pieces.drop_duplicates(["note", "digest"])
    pieces["patient"] = patients[pieces["note"]]
    pieces = pieces[pieces.groupby("digest")["patient"].transform("nunique") >= _FEWEST_PATIENTS]

    prevalence = truth.mean(axis=0)
    stock = []
    for digest, found in pieces.groupby("digest"):
        from_head, from_foot = found["line"], found["lines"] - 1 - found["line"]
        at_edge = (np.minimum(from_head, from_foot) < _EDGE).mean() >= _NEARLY_ALL
        if at_edge and _is_letterhead(found["text"].iloc[0]):
            stock.append(digest)
            continue
        has_lines = (found["lines"] >= _FEWEST_LINES).mean() >= _NEARLY_ALL
        is_fixed = at_edge and has_lines and (_is_constant(from_head) or _is_constant(from_foot))
        if is_fixed or len(found) >= _MOST_NOTES * len(notes):
            share = len(found) / len(notes)
            if not _goes_with_a_code(truth[found["note"].to_numpy()], share, prevalence):
                stock.append(digest)
    return np.array(stock, np.uint64)


def _describe(note: str) -> Iterator[tuple[int, str, int, int]]:
    """Each piece's digest, text and line, and the note's number of lines."""
    lined = restore_line_breaks(note)
    line_starts = [line.start() for line in _LINE.finditer(lined)]
    for start, end in _pieces(note, lined):
        line = int(np.searchsorted(line_starts, start, "right")) - 1
        yield _digest(note[start:end]), note[start:end], line, len(line_starts)


def _pieces(text: str, lined: str) -> Iterator[Span]:
    """The sentences, cut at line ends too, since a header can look like a wrapped line."""
    for start, end in split_sentences(text, lined):
        if lined.find("\n", start, end) < 0:
            yield start, end
        else:
            yield from (line.span() for line in _LINE.finditer(lined, start, end))


def _digest(piece: str) -> int:
    return xxh3_64_intdigest(piece.encode(errors="replace").translate(_LOWER_CASE, _IGNORED))


def _is_letterhead(piece: str) -> bool:
    """Whether it names an institution or a clinician, and is not prose."""
    words = _LONG_WORD.findall(piece)
    capitalised = sum(word[0].isupper() for word in words)
    return bool(_INSTITUTION.search(piece)) and 2 * capitalised > len(words)


def _is_constant(places: pd.Series) -> bool:
    return bool(places.value_counts().iloc[0] >= _NEARLY_ALL * len(places))


def _goes_with_a_code(truth: sparse.csr_array, share: float, prevalence: np.ndarray) -> bool:
    """Whether a label is usual in these notes, a `share` of all, and half as common in the rest."""
    within = truth.mean(axis=0)
    elsewhere = prevalence - share * within  # as a share of all notes
    is_marked = (within >= _TELLING) & (2 * elsewhere <= within * (1 - share))
    return share < _NEARLY_ALL and bool(is_marked.any())
