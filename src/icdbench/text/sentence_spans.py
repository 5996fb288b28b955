"""Sentence boundaries in clinical text, which is often hard-wrapped and full of lists."""

import re

from icdbench.text.line_breaks import restore_line_breaks

Span = tuple[int, int]

_GAP = re.compile(
    r"""
    [.!?\n•]
    (?: (?<=[\n•])\s*                       # a new line or a bullet
      | ["')\]]*\s+                         # a stop and a space
      | ["”)](?=[A-Z])
      | (?=[^\W\d_]) | (?<=[^\W\d]{3}.)(?=\d)   # a stop with no space, but not a decimal point
    )
    """,
    re.VERBOSE,
)
_PLAIN_WORD_BEFORE = re.compile(r"(?<=[^\W\d]{4})(?<!approx)", re.IGNORECASE)
_ABBREVIATION = re.compile(
    r"(?<![\w/])(?:dr|mr|mrs|vs|approx|fig|e\.g|i\.e|y\.o|p\.o|[bt]\.i\.d)\Z", re.IGNORECASE
)
_SHORTENED = re.compile(r"(?<![\w/])(?:[A-Za-z]|[Pp]t|[Hh]x|etc|[Nn]eg)\Z")  # "E. coli", "hx. of"
# What follows a stop that is inside a name: "b.i.d", "scan.png", "E.Coli", "C. DIFFICILE".
_REST_OF_NAME = re.compile(r"[a-z](?:\.|(?![\w ]))|(?:com|org|edu|gov|net|pdf|png|jpe?g)\b", re.I)
_INITIAL = re.compile(r"(?<![\w/])[A-Za-z]\Z")
_SPECIES = re.compile(
    r"(?:coli|diff|difficile|pylori|aureus|pneumoniae|influenzae|faecalis|aeruginosa|albicans)\b",
    re.IGNORECASE,
)
_ITEM_NUMBER = re.compile(r"^[ \t]*\d{1,2}\Z", re.MULTILINE)
_NEW_ITEM = re.compile(r"[-•#☐☑☒□]|\*(?!\*)|\[[ xX]?\]|\d{1,2}[.)]\s|[A-Za-z][A-Za-z /&]{0,40}:")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:and|or|nor|of|for|with|without|no|not|denies|any|the|in|to))[ \t\r]*\Z",
    re.IGNORECASE,
)
_ANSWERED = re.compile(r"[:?=-][ \t]*(?:no|denies)[ \t\r]*\Z", re.IGNORECASE)
_LOOK_BACK = 12
_WRAP_WIDTHS = range(55, 101)  # a line of this length was probably broken by the editor


def sentences(text: str) -> list[Span]:
    """Find the sentences of a note. A heading on its own line and a list item each count as one.

    Parameters
    ----------
    text : str
        A note. Its lines may be hard-wrapped, or its line breaks saved as commas.

    Returns
    -------
    list of (start, end)
        Character offsets, in order, without the white space between sentences.
    """
    return split_sentences(text, restore_line_breaks(text))


def split_sentences(text: str, lined: str) -> list[Span]:
    """`sentences`, for a caller that already has the text with its line breaks restored."""
    spans: list[Span] = []
    start = line_start = 0
    for gap in _GAP.finditer(lined):
        at, after = gap.span()
        has_newline = "\n" in gap.group()
        if has_newline and "," in text[at:after]:  # an export's line break, and never a wrap
            is_end = True
        else:
            is_end = _ends_sentence(lined, gap, line_start)
        if is_end:
            end = at if lined[at] == "•" else after
            _append_trimmed(spans, text, start, end)
            start = end
        if has_newline:
            line_start = after
    _append_trimmed(spans, text, start, len(text))
    return spans


def _ends_sentence(text: str, gap: re.Match[str], line_start: int) -> bool:
    at, after = gap.span()
    newlines = gap.group().count("\n")
    if text[at] == "•" or newlines > 1 or (newlines and _NEW_ITEM.match(text, after)):
        return True
    if text[at] == "\n":
        return not _line_runs_on(text, at, after, line_start)
    if gap.group() == "." and _REST_OF_NAME.match(text, after):
        return False
    if _PLAIN_WORD_BEFORE.match(text, at):
        return True
    return not _is_abbreviation(text, at, after)


def _line_runs_on(text: str, at: int, after: int, line_start: int) -> bool:
    look_back = max(0, at - _LOOK_BACK)
    continues = text[after : after + 1].islower()
    if not continues and _ANSWERED.search(text, look_back, at):
        return False
    width = at - line_start
    wrapped = width in _WRAP_WIDTHS or (continues and width >= _WRAP_WIDTHS.start // 2)
    return wrapped or bool(_UNFINISHED.search(text, look_back, at))


def _is_abbreviation(text: str, at: int, after: int) -> bool:
    """Whether the stop at `at` belongs to an abbreviation or to the number of a list item."""
    look_back = max(0, at - _LOOK_BACK)
    if _ABBREVIATION.search(text, look_back, at):
        return True
    if text[after : after + 1].islower() and _SHORTENED.search(text, look_back, at):
        return True
    if _SPECIES.match(text, after) and _INITIAL.search(text, look_back, at):
        return True
    return "\n" not in text[at:after] and bool(_ITEM_NUMBER.search(text, look_back, at))


def _append_trimmed(spans: list[Span], text: str, start: int, end: int) -> None:
    piece = text[start:end].lstrip()
    if piece:
        start = end - len(piece)
        spans.append((start, start + len(piece.rstrip())))
