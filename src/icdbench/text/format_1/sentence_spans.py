"""Sentence boundaries in clinical text, which is often hard-wrapped and full of lists."""

import re

Span = tuple[int, int]

_BREAK = re.compile(r"[.!?][\"')\]]*\s+|\n\s*")
_ABBREVIATION = re.compile(
    r"(?<![\w/])(?:dr|mr|mrs|vs|approx|fig|neg|e\.g|i\.e|y\.o|p\.o|[bt]\.i\.d)\Z", re.IGNORECASE
)
_SHORTENED = re.compile(r"(?<![\w/])(?:[A-Za-z]|[Pp]t|[Hh]x|etc)\Z")  # "E. coli", "hx. of"
_ITEM_NUMBER = re.compile(r"^[ \t]*\d{1,2}\Z", re.MULTILINE)
_NEW_ITEM = re.compile(r"[-*•#]|\d{1,2}[.)]\s|[A-Za-z][A-Za-z /&]{0,40}:")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:and|or|nor|of|for|with|without|no|not|denies|the|in|to))[ \t\r]*\Z", re.IGNORECASE
)
_LOOK_BACK = 12
_WRAP_WIDTHS = range(55, 101)  # a line of this length was probably broken by the editor


def sentences(text: str) -> list[Span]:
    """Character offsets ``(start, end)`` of each sentence, heading line or list item."""
    spans: list[Span] = []
    start = line_start = 0
    for gap in _BREAK.finditer(text):
        if _ends_sentence(text, gap, line_start):
            _append_trimmed(spans, text, start, gap.end())
            start = gap.end()
        if "\n" in gap.group():
            line_start = gap.end()
    _append_trimmed(spans, text, start, len(text))
    return spans


def _ends_sentence(text: str, gap: re.Match[str], line_start: int) -> bool:
    at, after = gap.span()
    newlines = gap.group().count("\n")
    if newlines > 1 or (newlines and _NEW_ITEM.match(text, after)):
        return True
    before = (max(0, at - _LOOK_BACK), at)
    continues = text[after : after + 1].islower()
    if text[at] == "\n":
        width = at - line_start
        wrapped = width in _WRAP_WIDTHS or (continues and width >= _WRAP_WIDTHS.start // 2)
        return not (wrapped or _UNFINISHED.search(text, *before))
    return not (
        _ABBREVIATION.search(text, *before)
        or (continues and _SHORTENED.search(text, *before))
        or (not newlines and _ITEM_NUMBER.search(text, *before))
    )


def _append_trimmed(spans: list[Span], text: str, start: int, end: int) -> None:
    piece = text[start:end].lstrip()
    if piece:
        start = end - len(piece)
        spans.append((start, start + len(piece.rstrip())))
