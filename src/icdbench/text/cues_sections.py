"""Headings such as "Family history:", and the sections that they govern."""

import re
from typing import NamedTuple

from icdbench.text.cues_lexicon import SEPARATOR, lexicon
from icdbench.text.cues_page import Page, Scope

_SECTION_END = re.compile(r"\n[ \t\r]*\n|\n[ \t]{0,8}[A-Za-z][A-Za-z /&]{0,40}:[ \t\r]*\n")
_CAPITAL_HEADING = re.compile(r"(?:\n|\. +)([A-Z][A-Z /&]{4,40}):")
_BACK_TO_PATIENT = re.compile(r"[.\n]\s{0,4}(?:the patient|patient|pt) (?:has|had|is|was|denies)\b")
_LINE_END = re.compile(r"[ \t\r]*\n")
_FULL_STOP = re.compile(r"(?<!\d)\.\s")
_FIRST_ITEM = re.compile(r"1[.)]")
_VISIBLE = re.compile(r"\S")
_LONGEST_ABBREVIATION = 7


class Heading(NamedTuple):
    """A known heading. Its `end` is past its colon, if it has one."""

    start: int
    end: int
    name: str


def find_headings(page: Page) -> list[Heading]:
    """The known headings that end in a colon or have a line to themselves, in order."""
    # Reading backwards from each colon and line end is far quicker than trying every word.
    size = len(page.words)
    headings = []
    for match in lexicon().reversed_heading.finditer(page.words[::-1]):
        start = size - match.end()
        name = SEPARATOR.sub(" ", match[1][::-1])
        if match.group().startswith(":"):
            headings.append(Heading(start, size - match.start(), name))
        elif start == 0 or page.words[start - 1] == "\n":
            headings.append(Heading(start, size - match.start(1), name))
    return headings[::-1]


def section_scopes(page: Page, headings: list[Heading]) -> list[Scope]:
    """A heading governs up to a blank line or the next heading."""
    scopes = []
    for i, heading in enumerate(headings):
        kind = lexicon().sections[heading.name]
        if not kind:
            continue
        limit = headings[i + 1].start if i + 1 < len(headings) else len(page.text)
        body = _VISIBLE.search(page.text, heading.end, limit)
        if body:
            end = _section_end(page, heading, kind, body.start(), limit)
            scopes.append(Scope(body.start(), end, kind, heading.name))
    return scopes


def _section_end(page: Page, heading: Heading, kind: str, start: int, end: int) -> int:
    text = page.text
    gap = _SECTION_END.search(text, start, end)
    if gap:
        end = gap.start()
    in_capitals = text[heading.start : heading.end].isupper()
    is_formal = in_capitals and len(heading.name) > _LONGEST_ABBREVIATION
    if is_formal:
        end = _next_capital_heading(text, start, end)
    if kind != "history":
        turn = _BACK_TO_PATIENT.search(page.words, start, end)
        end = turn.start() if turn else end
    if _LINE_END.match(text, heading.end) or _FIRST_ITEM.match(text, start):
        return end
    if kind == "negated":  # "Denies: a, b" is a sentence, which the phrase rules read better
        return start
    if is_formal:
        return end
    # A heading in passing, as in "PMH: gout. Wheezing since Monday", governs one sentence.
    stop = _FULL_STOP.search(text, start, end)
    return min(end, stop.start() if stop else end, _glued_stop(page, start, end))


def _glued_stop(page: Page, start: int, end: int) -> int:
    """The end of the first sentence, if the next one follows it with no space."""
    sentence_end = page.sentence_at(start)[1]
    return sentence_end if page.text[sentence_end : sentence_end + 1].isalnum() else end


def _next_capital_heading(text: str, start: int, end: int) -> int:
    """Where the next heading in capitals starts. "MOTHER:" is an entry, and not a heading."""
    roles = lexicon().roles
    for match in _CAPITAL_HEADING.finditer(text, start, end):
        last_word = match[1].lower().split()[-1]
        if "family" not in roles.get(last_word, {}):
            return match.start()
    return end
