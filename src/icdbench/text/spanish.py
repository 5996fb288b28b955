"""Which stretches of a Spanish note are negated, about the past, or about a relative."""

import re
from itertools import pairwise

from icdbench.text.cues import Scope, aligned_lower, page_scopes
from icdbench.text.cues_page import Page
from icdbench.text.english import may_be_english
from icdbench.text.language import language_of
from icdbench.text.sentence_spans import Span

_RELATIVES = r"madre|padre|padres|herman[oa]s?|abuel[oa]s?|t[ií][oa]s?|prim[oa]s? herman[oa]s?"
_CUE = re.compile(
    r"\b(?:(?P<harmless>sin embargo|no obstante|no s[oó]lo|sin (?:cambios|mejor[ií]a|respuesta)"
    r"|no (?:se )?(?:puede|pudo|pod[ií]a) (?:descartar|excluir)\w*|no (?:se )?descarta\w*"
    r"|no (?=hodgkin|insulin|microc[ií]tic|filiad|complicad|alcoh[oó]lic))"
    rf"|(?P<family>antecedentes? familiar(?:es)?|historia familiar|{_RELATIVES})"
    r"|(?P<negated>no|sin|ni|nunca|tampoco|niega|neg[oó]|negaba|ausencia de|libre de"
    r"|negativ[oa]s? (?:para|de)|descart(?:[oó]|a|an|aron|ando|[aá]ndose))"
    r"|(?P<history>antecedentes?|historia (?:previa )?de|ex(?=[ -]?(?:fumador|bebedor|adict))"
    r"|(?:intervenid|operad)[oa] de))(?:\b|(?<=ex)|(?<=no ))"
)
_NEGATED_AFTER = re.compile(r"\b(?:negativ[oa]s?(?! (?:para|de)\b)|descartad[oa]s?|ausentes?)\b")
_SENTENCE_END = r"[.;!?](?!\w)|\n"
_TURN = r"\b(?:pero|aunque|salvo|excepto|sino|que|acude|ingresa|consulta|presentando)\b"
# A comma ends a negation unless a list with "ni" goes on.
_END = {
    "negated": re.compile(rf"{_SENTENCE_END}|{_TURN}|\b(?:y|con)\b|,(?![^.;\n]{{0,80}}\bni\b)|\)"),
    "family": re.compile(rf"{_SENTENCE_END}|{_TURN}|\b(?:paciente|refiere|personales)\b"),
    "history": re.compile(rf"{_SENTENCE_END}|{_TURN}"),
}
_CLAUSE_START = re.compile(rf"(?s:.*)(?:{_SENTENCE_END}|{_TURN}|[,(]|\bcon\b)")
_LONGEST_SCOPE = 300  # characters, which keeps the time linear
_LONGEST_BACKWARD = 60
_SAMPLE = 300  # characters from each end of a text
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def find_spanish_scopes(text: str) -> list[Scope]:
    """As `find_scopes`, by Spanish cues."""
    lower, scopes = aligned_lower(text), []
    for cue in _CUE.finditer(lower):
        kind = str(cue.lastgroup)
        if kind != "harmless":
            limit = min(cue.end() + _LONGEST_SCOPE, len(lower))
            end = _END[kind].search(lower, cue.end(), limit)
            scopes.append(Scope(cue.end(), end.start() if end else limit, kind, cue[0].strip()))
    for cue in _NEGATED_AFTER.finditer(lower):
        limit = max(cue.start() - _LONGEST_BACKWARD, 0)
        start = _CLAUSE_START.match(lower, limit, cue.start())
        scopes.append(Scope(start.end() if start else limit, cue.start(), "negated", cue[0]))
    return sorted(scope for scope in scopes if lower[scope.start : scope.end].strip())


def read_either_language(text: str) -> tuple[list[Span], list[Scope]]:
    """The sentences and scopes of a text in English, in Spanish, or in both by paragraphs."""
    spans, scopes = [], []
    for start, end, is_english in _runs(text):
        part = text[start:end]
        page = Page(part)
        if is_english:
            found = page_scopes(page)
        else:
            found = find_spanish_scopes(part) if language_of([part]) in ("es", None) else []
        if not start:
            spans, scopes = list(page.sentences), found
            continue
        spans += [(start + first, start + last) for first, last in page.sentences]
        scopes += [each._replace(start=start + each.start, end=start + each.end) for each in found]
    return spans, scopes


def _runs(text: str) -> list[tuple[int, int, bool]]:
    """Stretches of one language. They are long, since a heading governs the paragraphs below."""
    is_english = may_be_english(text)
    ends = (text[:_SAMPLE], text[-_SAMPLE:])
    if not _PARAGRAPH_BREAK.search(text) or all(may_be_english(end) == is_english for end in ends):
        return [(0, len(text), is_english)]
    runs: list[tuple[int, int, bool]] = []
    for start, end in pairwise(
        [0, *(gap.end() for gap in _PARAGRAPH_BREAK.finditer(text)), len(text)]
    ):
        is_english = may_be_english(text[start:end])
        if runs and runs[-1][2] == is_english:
            start = runs.pop()[0]
        runs.append((start, end, is_english))
    return runs
