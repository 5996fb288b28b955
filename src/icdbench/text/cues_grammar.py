"""Where a list or a clause begins and ends, judged from a few common words.

All text is lower-cased, of bounded length and within one sentence. `ahead` is what follows a cue.
"""

import re

_VERB = (
    r"(?:is|are|was|were|has|have|had|shows?|showed|reveals?|revealed|demonstrates?|demonstrated"
    r"|appears?|appeared|remains?|remained|persists|persisted|developed|underwent|takes|feels"
    r"|reports|continues|continued)\b"
)
_PRONOUN = r"(?:he|she|they|we|i|it|there|the patient|patient|pt)\b"
_DETERMINER = r"(?:the|an?|his|her|this|these)\b"
_JOINT = r"[,\s](?:(?<=,)\s*(?:and\s+)?|and\s+)"
# Words that open a finding which is present: "denies fever, known gout".
_AFFIRMING = (
    r"(?:known|just|normal|regular|good|stable|intact|positive|likely|probable|probably|on|now)\b"
)
# These do so after "no", as in "no rub, soft murmur", but not in "denies fever, severe pain".
_GRADING = (
    r"(?:mild|mildly|moderate|moderately|severe|slight|minimal|trace|some|clear|chronic|possible"
    r"|possibly|persistent|ongoing|small(?! bowel)|soft(?! tissue))\b"
)

VERB = re.compile(rf"\b{_VERB}")
CONJUNCTION = re.compile(r"\b(?:and|or|nor)\b")

_ALTERNATIVE = re.compile(r"\bn?or\b")
_ANY_JOINT = re.compile(r",|\band\b")
_VERB_OR_WITH = re.compile(rf"\b(?:{_VERB}|with\b)")
_ITEM_END = re.compile(r"[,;]|\bwith\b")
_NEW_CLAUSE = re.compile(
    rf"{_JOINT}(?:{_PRONOUN}|{_VERB}|{_DETERMINER}[^,]{{0,60}}?\s{_VERB}"
    rf"|\w{{3,20}}(?:ed|ing)\s(?:{_DETERMINER}|it\b))"
)
_PLUS = re.compile(r"[\s,(]\+\)?\s?[a-z]|\[x\]|[☑☒✓]")
_WITH_CLAUSE = re.compile(rf"{_JOINT}with\b")
_AFFIRMED_ITEM = re.compile(rf"{_JOINT}{_AFFIRMING}")
_DESCRIBED_ITEM = re.compile(rf"{_JOINT}(?:{_AFFIRMING}|{_GRADING}|{_DETERMINER})")
_OPEN_ENDED = re.compile(r"[^,]*?\b(?:any|evidence|signs?)\b")
_OWN_LIST = re.compile(r"\b(?:for|of)\b")
# An item with its own verb. In "no mass, cyst or stone is seen", the verb is the whole list's.
_ITEM_WITH_VERB = re.compile(
    rf"{_JOINT}(?:(?!n?or\b|that\b)[\w'/-]+\s+){{1,5}}?{_VERB}"
    r"(?!\s+(?:been\s+)?(?:seen|noted|identified|present|found|observed|detected|appreciated"
    r"|visualized|evident|demonstrated|reported|heard|palpated|elicited)\b)"
)
_MAIN_VERB = re.compile(rf"\s(?<=[\w,.]\s)(?<!that\s)(?<!which\s)\s*{_VERB}")


def things_denied(ahead: str, *, is_terse: bool) -> str:
    """The list that opens `ahead`.

    Terse findings mix the absent and the present, as in "no A, B or C, mild D". So a terse list
    ends more readily than one after "denies".
    """
    ahead = _before(_PLUS, ahead)
    if "," not in ahead and "and" not in ahead:
        return ahead
    ahead = _before(_WITH_CLAUSE, _before(_NEW_CLAUSE, ahead))
    open_from = _after_alternatives(ahead)
    ahead = _before(_DESCRIBED_ITEM if is_terse else _AFFIRMED_ITEM, ahead, open_from)
    ahead = _before(_ITEM_WITH_VERB, ahead, open_from)
    if is_terse and ahead.count(",") > 1:
        head = ahead.rpartition(",")[0]
        if len(head) >= open_from and CONJUNCTION.search(head.rpartition(",")[2]):
            return head
    return ahead


def noun_phrases(ahead: str) -> str:
    """The start of `ahead`, up to its next verb or its next clause."""
    if ahead.count(";") == 1:
        ahead = ahead.partition(";")[0]
    ahead = _before(_MAIN_VERB, _before(_NEW_CLAUSE, ahead))
    # ", with" is an aside if the list goes on after it.
    return _before(_WITH_CLAUSE, ahead, max(0, ahead.rfind(",")))


def first_item(ahead: str) -> str:
    """The first item of a list, or all of its alternatives: "not A, B or C"."""
    if _OPEN_ENDED.match(ahead):  # "not any A, B"
        return ahead
    open_from = _after_alternatives(ahead)
    return _before(_DESCRIBED_ITEM, _before(_ITEM_END, ahead, open_from), open_from)


def start_of_subject(words: str, start: int, end: int) -> int:
    """Where the subject of a verb at `end` starts: "has gout and | cultures were negative"."""
    verb = _last(_VERB_OR_WITH, words, start, end)
    joint = _ANY_JOINT.search(words, verb.end(), end) if verb else None
    return joint.end() if joint else start


def start_of_singular(words: str, start: int, end: int) -> int:
    """Where a singular subject starts: "gout and | CT was", but "| a test for A and B was"."""
    joint = _last(_ANY_JOINT, words, start, end)
    if joint is None or _OWN_LIST.search(words, start, joint.start()):
        return start
    return joint.end()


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


def _before(pattern: re.Pattern[str], ahead: str, start: int = 0) -> str:
    match = pattern.search(ahead, start)
    return ahead[: match.start()] if match else ahead


def _after_alternatives(ahead: str) -> int:
    """Where a list's last "or" ends. No item before it can be affirmed."""
    alternative = _last(_ALTERNATIVE, ahead, 0, len(ahead))
    return alternative.end() if alternative else 0


def _last(pattern: re.Pattern[str], words: str, start: int, end: int) -> re.Match[str] | None:
    matches = list(pattern.finditer(words, start, end))
    return matches[-1] if matches else None
