"""Where the label of a form's field starts, as in "BP: 120/80 Heart failure: No"."""

import re

from icdbench.text.cues_grammar import CONJUNCTION, VERB, start_of_item
from icdbench.text.cues_page import Page
from icdbench.text.sentence_spans import Span

# Words that fill a field, for telling one field from the next.
VALUE = r"(?:yes|no|y|n|none|denies|denied|negative|neg|positive|pos|present|absent|true|false)\b"

_EDGE = re.compile(rf"[:=?(\t–—-]\s{{0,12}}{VALUE}[,)]?|[:=?;|\t\n\]☐☑☒□]|  (?! )")
_CAPITAL_AFTER_SMALL = re.compile(r"[a-z\d%,] (?=[A-Z])")
_LONGEST = 150
_LEADER = " \t\r\n:=?|._–—-(["  # what may lie between a label and its answer
_LONGEST_LEADER = 80


def before_leader(words: str, at: int) -> int:
    """Where the label ends, for an answer that starts `at` an offset."""
    start = max(0, at - _LONGEST_LEADER)
    return start + len(words[start:at].rstrip(_LEADER))


def label_ending_at(page: Page, end: int, floor: int = 0) -> Span:
    """The label that ends at `end`. It starts within its sentence, and not before `floor`."""
    floor = max(floor, page.sentence_at(end - 1)[0])
    return _label_start(page, floor, end), end


def _label_start(page: Page, floor: int, end: int) -> int:
    words = page.words
    start = max(floor, end - _LONGEST)
    edges = list(_EDGE.finditer(words, start, end))
    if edges:
        start = edges[-1].end()
        if edges[-1].group() == ":":  # the last field's value comes first
            return max(start_of_item(words, start, end), capitalised_run(page, start, end))
    item = start_of_item(words, start, end)
    is_list = words.count(",", start, end) > 1 or CONJUNCTION.search(words, item, end)
    is_one_name = is_list or words.startswith(" type", item)
    return start if is_one_name and not VERB.search(words, start, end) else item


def capitalised_run(page: Page, start: int, end: int) -> int:
    """Where the last capitalised words before `end` start, or `start` if all of them are."""
    for turn in reversed(list(_CAPITAL_AFTER_SMALL.finditer(page.text, start, end))):
        words_before = page.text[start : turn.end()].split()
        if len(words_before) == 1 and words_before[0].istitle():
            break  # "Heart Failure" is one label
        if not words_before[-1].istitle():
            return turn.end()
    return start
