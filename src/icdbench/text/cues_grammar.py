"""Where a list or a clause begins and ends, judged from a few common words.

Every function takes lower-cased text and a stretch of bounded length within one sentence.
"""

import re

_VERB = (
    r"(?:is|are|was|were|has|have|had|shows?|showed|reveals?|revealed|demonstrates?|demonstrated"
    r"|appears?|appeared|remains?|remained|persists|persisted|developed|underwent|takes|feels)\b"
)
_PRONOUN = r"(?:he|she|they|we|i|it|there|the patient|patient|pt)\b"
_DETERMINER = r"(?:the|an?|his|her|this|these)\b"
_JOINT = r"(?:,\s*(?:and\s+)?|\sand\s+)"
# Words that open a finding which is present: "no rub, soft murmur".
_AFFIRMING = (
    r"(?:known|mild|mildly|moderate|moderately|severe|slight|minimal|trace|small|some|only|just"
    r"|normal|regular|good|stable|soft|clear|intact|positive|chronic|likely|probable|probably"
    r"|possible|possibly|persistent|ongoing|on|now)\b"
)

VERB = re.compile(rf"\b{_VERB}")
CONJUNCTION = re.compile(r"\b(?:and|or|nor)\b")

_ALTERNATIVE = re.compile(r"\bn?or\b")
_ANY_JOINT = re.compile(r",|\band\b")
_VERB_OR_WITH = re.compile(rf"\b(?:{_VERB}|with\b)")
_ITEM_END = re.compile(r",|\bwith\b")
_NEW_CLAUSE = re.compile(
    rf"{_JOINT}(?:{_PRONOUN}|{_VERB}|with\b|{_DETERMINER}[^,]{{0,60}}?\s{_VERB})"
)
_PLUS = re.compile(r"[\s,(]\+\)?\s?[a-z]|\[x\]|[☑☒✓]")
_AFFIRMED_ITEM = re.compile(rf"{_JOINT}(?:{_AFFIRMING}|{_DETERMINER})")
# An item with its own verb. In "no mass, cyst or stone is seen", the verb is the whole list's.
_ITEM_WITH_VERB = re.compile(
    rf"{_JOINT}(?:(?!n?or\b|that\b)[\w'/-]+\s+){{1,5}}?{_VERB}"
    r"(?!\s+(?:been\s+)?(?:seen|noted|identified|present|found|observed|detected|appreciated"
    r"|visualized|evident|demonstrated|reported|heard|palpated|elicited)\b)"
)
_CLOSED_LIST = re.compile(r",[^,]*?\b(?:or|nor|and)\b[^,]*(?=,[^,]*\Z)")
_MAIN_VERB = re.compile(rf"\w\W+(?<!that )(?<!which ){_VERB}")


def end_of_denial(words: str, start: int, end: int, *, closes: bool) -> int:
    """The end of a list of things denied. If it `closes`, "A, B or C, D" leaves out D."""
    end = _cut_at(_PLUS, words, start, end)
    if not _ANY_JOINT.search(words, start, end):
        return end
    end = _cut_at(_NEW_CLAUSE, words, start, end)
    # Nothing before the list's last "or" can be affirmed.
    alternative = _last(_ALTERNATIVE, words, start, end)
    open_from = alternative.end() if alternative else start
    end = _cut_at(_AFFIRMED_ITEM, words, open_from, end)
    end = _cut_at(_ITEM_WITH_VERB, words, open_from, end)
    closed = _CLOSED_LIST.search(words, start, end) if closes else None
    return closed.end() if closed and closed.end() >= open_from else end


def end_of_phrase(words: str, start: int, end: int) -> int:
    """The end of a list of nouns: the next verb, or the next clause."""
    end = _cut_at(_NEW_CLAUSE, words, start, end)
    verb = _MAIN_VERB.search(words, start, end)
    return verb.start() + 1 if verb else end


def end_of_item(words: str, start: int, end: int) -> int:
    """The end of the first item of a list, or of all its alternatives: "not A, B or C"."""
    alternative = _last(_ALTERNATIVE, words, start, end)
    return _cut_at(_ITEM_END, words, alternative.end() if alternative else start, end)


def start_of_subject(words: str, start: int, end: int) -> int:
    """Where the subject of a verb at `end` starts: "has gout and | cultures were negative"."""
    verb = _last(_VERB_OR_WITH, words, start, end)
    joint = _ANY_JOINT.search(words, verb.end(), end) if verb else None
    return joint.end() if joint else start


def start_of_clause(words: str, start: int, end: int) -> int:
    """Where the clause around `end` starts: "has a cough and | had gout years ago"."""
    clause = _last(_NEW_CLAUSE, words, start, end)
    return clause.start() + 1 if clause else start


def start_of_list(words: str, start: int, end: int) -> int:
    """The start of the list that ends at `end`. Two items with only a comma are not a list."""
    item = start_of_item(words, start, end)
    if CONJUNCTION.search(words, item, end) or words.count(",", start, end) > 1:
        return start
    return item


def start_of_item(words: str, start: int, end: int) -> int:
    """The start of the list item that ends at `end`."""
    return max(start, words.rfind(",", start, end) + 1)


def _cut_at(pattern: re.Pattern[str], words: str, start: int, end: int) -> int:
    match = pattern.search(words, start, end)
    return match.start() if match else end


def _last(pattern: re.Pattern[str], words: str, start: int, end: int) -> re.Match[str] | None:
    matches = list(pattern.finditer(words, start, end))
    return matches[-1] if matches else None
