"""How far a cue reaches within its sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator

from icdbench.text import cues_grammar as grammar
from icdbench.text.cues_brackets import blank_brackets, by_bracket, without_asides
from icdbench.text.cues_labels import capitalised_run
from icdbench.text.cues_lexicon import STOPS_ALL, Cue
from icdbench.text.cues_page import Page, Scope
from icdbench.text.cues_sections import Heading
from icdbench.text.sentence_spans import Span

_REACH = 250  # characters; bounds the harm of a note with no punctuation
_LIST_REACH = 1000  # for a list, which is a stretch with several commas
_COMMAS_IN_LIST = 5

_TERSE_CUES = ("no", "not", "nil", "without", "w/o", "ø")
_SINGULAR_VERBS = ("is ", "was ", "has ")

_LETTER = re.compile(r"[^\W\d]")
_OBJECT = re.compile(
    r"[\s:]+(?!(?:by|on|in|at|with|after|and|or|via|given|as|during|from|per|but|so|since|when"
    r"|based|today|yesterday|to|x\d?)\b)\w"
)
_OPENS_ITEM = re.compile(r"(?:[,:;(]|\b(?:with|and|an?|the|has|had|of|showed))\s*\Z")
_AFTER_SEPARATOR = re.compile(r"[:(–—-]\s*\Z")
_LOOK_BACK = 12
# A colon after a label, and not one that opens a list.
_LABEL_COLON = re.compile(
    r":(?<=[a-z)]:)(?<!\b(?:of|as):)(?<!for:)(?<!these:)(?<!symptoms:)(?<!(?:follow|includ)ing:)"
)
_LABEL_EDGE = re.compile(r"(?s:.*)(?:[,|\t\n]|  )")
_LINE_IN_A_ROW = re.compile(r"[a-z\d)]  +(?=[A-Z][a-z])")
# "A history of three days of fever" is the present illness.
_SHORT_DURATION = re.compile(r"\s+(?:[\w-]+\s+){0,2}?(?:\w+-)?(?:hour|day|week|month)s? of\b")


def phrase_scopes(page: Page, cues: list[Cue], headings: list[Heading]) -> list[Scope]:
    """The scopes of all cues. One in brackets stays in them, and one outside passes over them."""
    by_sentence = defaultdict(list)
    for cue in cues:
        by_sentence[page.sentence_at(cue.start)].append(cue)
    for heading in headings:
        in_sentence = by_sentence.get(page.sentence_at(heading.start))
        if in_sentence:
            in_sentence.append(Cue(heading.start, heading.start, heading.name, STOPS_ALL))

    scopes: list[Scope] = []
    for sentence, found in by_sentence.items():
        for kind in _active_kinds(found):
            of_kind = sorted(cue for cue in found if kind in cue.roles)
            groups = by_bracket(page.words, sentence, of_kind)
            outside = _governed(page, sentence, kind, groups.pop(sentence, []))
            scopes.extend(without_asides(outside, kind, groups) if groups else outside)
            for bracket, inside in groups.items():
                scopes.extend(_governed(page, bracket, kind, inside))
    return scopes


def _active_kinds(cues: list[Cue]) -> set[str]:
    kinds = set()
    for cue in cues:
        for kind, role in cue.roles.items():
            if role != "stops":
                kinds.add(kind)
    return kinds


def _governed(page: Page, stretch: Span, kind: str, cues: list[Cue]) -> Iterator[Scope]:
    """Each cue reaches at most to a neighbour of its kind, so little text is walked twice."""
    limit = list_limit = stretch[1]
    for i in reversed(range(len(cues))):
        cue = cues[i]
        floor = max(_after(page.words, cues[i - 1]) if i else stretch[0], cue.start - _REACH)
        role = _role_here(page.words, cue, kind, floor, stretch[1])
        if role in ("forward", "next"):
            end = _forward_end(page, cue, kind, role, list_limit if role == "forward" else limit)
            yield Scope(cue.end, end, kind, cue.phrase)
        elif role == "inclusive":
            end = _forward_end(page, cue, kind, role, list_limit)
            yield Scope(cue.start, end, kind, cue.phrase)
        elif role == "itself":
            yield Scope(cue.start, cue.end, kind, cue.phrase)
        elif role != "stops":
            start, end = _backward_span(page, cue, kind, role, floor)
            yield Scope(start, end, kind, cue.phrase)
        limit = cue.start
        # "History of gout, prior stroke and asthma" is one list.
        if role in ("stops", "forward") or kind == "negated":
            list_limit = cue.start


def _after(words: str, cue: Cue) -> int:
    """Where the text after a cue starts. The verb of "she has" stays, to mark its clause."""
    verb = grammar.VERB.search(words, cue.start, cue.end)
    return verb.start() if verb and verb.end() == cue.end else cue.end


def _role_here(words: str, cue: Cue, kind: str, floor: int, limit: int) -> str:
    """Settle the direction of a cue that can face either way."""
    role = cue.roles[kind]
    look_back = max(0, cue.start - _LOOK_BACK)
    if role == "either":
        return "forward" if _OBJECT.match(words, cue.end, limit) else "item"
    if role == "adjective":
        is_first = not _LETTER.search(words, floor, cue.start)
        opens_item = is_first or _OPENS_ITEM.search(words, look_back, cue.start)
        return "next" if opens_item and _OBJECT.match(words, cue.end, limit) else "item"
    if kind == "family" and role == "forward":  # "diabetes (mother)", "stroke - father"
        is_last = words[cue.end : min(limit, cue.end + 1)] in ("", ",", ".", ";", "\n")
        if is_last and _AFTER_SEPARATOR.search(words, look_back, cue.start):
            return "item"
    return role


def _forward_end(page: Page, cue: Cue, kind: str, role: str, limit: int) -> int:
    words, start = page.words, cue.end
    end = min(limit, start + _REACH)
    if end < limit and words.count(",", start, end) >= _COMMAS_IN_LIST:
        end = min(limit, start + _LIST_REACH)
    end = _before_next_label(page, kind, start, end)
    ahead = blank_brackets(words[start:end])
    if kind == "negated":
        ahead = grammar.things_denied(ahead, is_terse=cue.phrase in _TERSE_CUES)
    elif kind == "history":
        ahead = "" if _SHORT_DURATION.match(ahead) else grammar.noun_phrases(ahead)
    if role == "next":
        ahead = grammar.first_item(ahead)
    return start + len(ahead)


def _before_next_label(page: Page, kind: str, start: int, end: int) -> int:
    """Stop where lines were run together: "no wheeze Heart: murmur", "no wheeze  Has gout"."""
    first_letter = _LETTER.search(page.words, start, end)
    if first_letter is None:
        return start
    start = first_letter.start()
    next_line = _LINE_IN_A_ROW.search(page.text, start, end)
    if next_line:
        end = next_line.start() + 1
    colon = _LABEL_COLON.search(page.words, start, end)
    if colon is None:
        return end
    edge = _LABEL_EDGE.match(page.words, start, colon.start())
    label = max(edge.end() if edge else start, capitalised_run(page, start, colon.start()))
    if label > start:
        return label
    return colon.start() if kind == "negated" else end


def _backward_span(page: Page, cue: Cue, kind: str, role: str, floor: int) -> Span:
    words, end = page.words, cue.start
    before = words[floor:end].rstrip()
    if not before and words.endswith(("(", "["), 0, floor):  # "pneumonia (ruled out)"
        end = floor - 1
        floor = max(page.sentence_at(end)[0], end - _REACH)
        floor = max(floor, words.rfind(")", floor, end) + 1)
    elif before.endswith((",", ":")):  # "pneumonia, ruled out"
        end = floor + len(before) - 1
    start = max(floor, words.rfind(":", floor, end) + 1, words.rfind(";", floor, end) + 1)
    if kind == "negated":
        start = grammar.start_of_subject(words, start, end)
        if cue.phrase.startswith(_SINGULAR_VERBS):
            start = grammar.start_of_singular(words, start, end)
    else:
        start = grammar.start_of_clause(words, start, end)
    if role == "item":
        return grammar.start_of_item(words, start, end), end
    return grammar.start_of_list(words, start, end), end
