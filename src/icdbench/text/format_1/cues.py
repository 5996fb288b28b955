"""Which stretches of an English note are negated, about the past, or about a relative.

The rules follow NegEx and ConText: a cue governs the text from itself to the end of its
sentence, or to a word that changes the subject. The cues are data, in ``cues.toml``.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from icdbench.text.format_1.cues_lexicon import SEPARATOR, lexicon
from icdbench.text.format_1.sentence_spans import Span, sentences

_REACH = 250  # characters; bounds the harm of a note with no punctuation
_CLOSED_LIST = re.compile(r",[^,]*?\b(?:or|nor|and)\b[^,]*(?=,)")
_SECTION_END = re.compile(r"\n[ \t\r]*\n|\n[A-Za-z][A-Za-z /&]{0,40}:[ \t\r]*\n")
_LINE_END = re.compile(r"[ \t\r]*\n")
_FULL_STOP = re.compile(r"(?<!\d)\.\s")
_VISIBLE = re.compile(r"\S")
_LETTER = re.compile(r"[^\W\d]")


class Scope(NamedTuple):
    """``text[start:end]`` is governed by ``cue``, which is of one of the ``KINDS``."""

    start: int
    end: int
    kind: str
    cue: str


class _Cue(NamedTuple):
    start: int
    end: int
    role: str
    phrase: str


def find_scopes(text: str) -> list[Scope]:
    """Find the negated, historical and family stretches of a text, in linear time.

    Parameters
    ----------
    text : str
        A note in English.

    Returns
    -------
    list of Scope
        In order of their start. Scopes may overlap: "no family history of gout" has two.
    """
    lowered = aligned_lower(text)
    spans = sentences(text)
    scopes = list(_sections(lowered))
    for (sentence, kind), cues in _cues_by_sentence(lowered, spans).items():
        scopes.extend(_governed(lowered, spans[sentence], kind, cues))
    return sorted(scope for scope in scopes if _LETTER.search(lowered, scope.start, scope.end))


def aligned_lower(text: str) -> str:
    """Lower-case a text so that every offset stays valid."""
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


def _cues_by_sentence(text: str, spans: list[Span]) -> dict[tuple[int, str], list[_Cue]]:
    known = lexicon()
    starts = [start for start, _ in spans]
    found: dict[tuple[int, str], list[_Cue]] = {}
    for match in known.phrase.finditer(text):
        phrase = SEPARATOR.sub(" ", match.group())
        sentence = bisect_right(starts, match.start()) - 1
        for kind, role in known.roles[phrase].items():
            found.setdefault((sentence, kind), []).append(_Cue(*match.span(), role, phrase))
    return found


def _governed(text: str, sentence: Span, kind: str, cues: list[_Cue]) -> Iterator[Scope]:
    """Each cue reaches to its neighbour of the same kind, so no text is walked twice."""
    for i, cue in enumerate(cues):
        if cue.role == "forward":
            limit = cues[i + 1].start if i + 1 < len(cues) else sentence[1]
            end = min(limit, cue.end + _REACH)
            if kind == "negated" and (closed := _CLOSED_LIST.search(text, cue.end, end)):
                end = closed.end()  # "no A, B or C, known D"
            yield Scope(cue.end, end, kind, cue.phrase)
        elif cue.role != "stops":
            start = max(cues[i - 1].end if i else sentence[0], cue.start - _REACH)
            if cue.role == "item":
                start = max(start, text.rfind(",", start, cue.start) + 1)
            yield Scope(start, cue.start, kind, cue.phrase)


def _sections(text: str) -> Iterator[Scope]:
    """A heading governs up to a blank line or the next heading; a run-in one, one sentence."""
    known = lexicon()
    headings = [match for match in known.heading.finditer(text) if _is_heading(text, match)]
    for i, heading in enumerate(headings):
        name = SEPARATOR.sub(" ", heading[1])
        end = headings[i + 1].start() if i + 1 < len(headings) else len(text)
        body = _VISIBLE.search(text, heading.end(), end)
        if not (known.sections[name] and body):
            continue
        if gap := _SECTION_END.search(text, body.start(), end):
            end = gap.start()
        runs_in = not _LINE_END.match(text, heading.end())
        if runs_in and (stop := _FULL_STOP.search(text, body.start(), end)):
            end = stop.start()
        yield Scope(body.start(), end, known.sections[name], name)


def _is_heading(text: str, match: re.Match[str]) -> bool:
    """A heading ends in a colon, or has its line to itself."""
    return match.group().endswith(":") or match.start() == 0 or text[match.start() - 1] == "\n"
