"""Check boxes, and plus and minus signs."""

import re
from collections import defaultdict

from icdbench.text.cues_labels import before_leader, label_ending_at
from icdbench.text.cues_page import Page, Scope
from icdbench.text.sentence_spans import Span

_TICKED = r"\[[x✓✔√+]\]|\([x✓✔√+]\)|[☑☒✓✔■⊕]"
_UNTICKED = r"\[[ _]{0,3}\]|\( \)|[☐□]|\([-−–]\)|\[[-−–]\]|⊖"
_BOX = f"(?:{_TICKED}|{_UNTICKED})"
_BOX_START = re.compile(r"[(\[☑☒✓✔■⊕☐□⊖](?:(?<![(\[])|[x✓✔√+ _−–-]{0,3}[)\]])")
_OPTION = r"\b(?:yes|no|y|n|unknown|denies|present|absent)\b"
_CHOICE = re.compile(
    rf"(?:{_BOX} ?{_OPTION}[\s,/]{{0,12}}){{2,3}}|(?:{_OPTION} ?{_BOX}[\s,/]{{0,12}}){{2,3}}"
    rf"|{_BOX} ?{_OPTION}(?! [a-z])"
)
_CHOICE_PART = re.compile(f"(?P<ticked>{_TICKED})|{_UNTICKED}|(?P<option>{_OPTION})")
_REST_OF_LINE = re.compile(r"[ \t]+[^\W\d][^\n.]{0,150}")
_MARK = re.compile(f"(?P<ticked>{_TICKED})|{_UNTICKED}")
_SIGN = re.compile(r"(?<=[\s,:])(?:(?P<ticked>\+)|-)(?=[a-z])")
_PLUS_WORD = re.compile(r"\+(?=[a-z])")
_WORD = re.compile(r"[^\W\d]")
_ITEM_ENDS = re.compile(r"\s*(?:[,;.]|and\b|\Z)")
_ITEM_END = re.compile(r"[,;]|\bbut\b")
_LIST_END = re.compile(r";|\bbut\b")
# An empty box before one of these words is a task still to do.
_TASK = re.compile(
    r"\s*(?:follow|f/u|check|recheck|repeat|consider|please|monitor|continue|start|stop|needs?"
    r"|will|should|ensure|obtain|schedule|refer|titrate|discuss|order|call|pt|patient)\b"
)
_LONGEST_ITEM = 60


def read_boxes(page: Page) -> tuple[list[Scope], list[Span]]:
    """The items that boxes and signs deny, and where the choices of yes or no are."""
    words = page.words
    scopes: list[Scope] = []
    choices: list[Span] = []
    if _BOX_START.search(words):
        for choice in _CHOICE.finditer(words):
            choices.append((choice.start(), choice.start() + len(choice.group().rstrip())))
        scopes.extend(_choices_of_no(page, choices))
        without_choices = _CHOICE.sub(lambda choice: ";" * len(choice.group()), words)
        for sentence, marks in _by_sentence(page, _MARK, without_choices).items():
            scopes.extend(_unticked_items(page, sentence, marks))
    if _PLUS_WORD.search(words):
        for sentence, marks in _by_sentence(page, _SIGN, words).items():
            # With no plus beside it, or at the start of a line, a minus is a bullet.
            if any(mark["ticked"] for mark in marks):
                signs = [mark for mark in marks if words[mark.start() - 1] != "\n"]
                scopes.extend(_unticked_items(page, sentence, signs))
    return scopes, choices


def _choices_of_no(page: Page, choices: list[Span]) -> list[Scope]:
    """Choices follow their labels, unless one opens the line: "[ ] Yes [x] No  Gout"."""
    words = page.words
    scopes = []
    leads = False
    for i, (start, end) in enumerate(choices):
        floor = choices[i - 1][1] if i else 0
        limit = choices[i + 1][0] if i + 1 < len(choices) else len(words)
        label_after = _REST_OF_LINE.match(words, end, limit)
        _, newline, line = words[floor:start].rpartition("\n")
        if newline or i == 0:
            leads = label_after is not None and not line.strip()
        if not _is_no(words[start:end]):
            continue
        if not leads:
            label_start, label_end = label_ending_at(page, before_leader(words, start), floor)
            scopes.append(Scope(label_start, label_end, "negated", "no"))
        elif label_after:
            scopes.append(Scope(end, label_after.end(), "negated", "no"))
    return scopes


def _is_no(choice: str) -> bool:
    ticks, options = [], []
    for part in _CHOICE_PART.finditer(choice):
        if part["option"]:
            options.append(part["option"])
        else:
            ticks.append(part["ticked"] is not None)
    chosen = {option for option, is_ticked in zip(options, ticks, strict=True) if is_ticked}
    return bool(chosen) and chosen <= {"no", "n", "denies", "absent"}


def _by_sentence(
    page: Page, pattern: re.Pattern[str], words: str
) -> dict[Span, list[re.Match[str]]]:
    found = defaultdict(list)
    for mark in pattern.finditer(words):
        found[page.sentence_at(mark.start())].append(mark)
    return found


def _unticked_items(page: Page, sentence: Span, marks: list[re.Match[str]]) -> list[Scope]:
    """Marks come before their items, as in "[ ] gout", or after them, as in "gout (-)"."""
    words = page.words
    follows_word = bool(marks and _WORD.search(words, sentence[0], marks[0].start()))
    trail = follows_word and any(_ITEM_ENDS.match(words, m.end(), sentence[1]) for m in marks)
    scopes = []
    for i, mark in enumerate(marks):
        if mark["ticked"]:
            continue
        if trail:
            floor = marks[i - 1].end() if i else 0
            start, end = label_ending_at(page, before_leader(words, mark.start()), floor)
        else:
            start = mark.end()
            end = marks[i + 1].start() if i + 1 < len(marks) else sentence[1]
            is_minus = mark.group() in ("(-)", "[-]")  # which may head a list
            item_end = (_LIST_END if is_minus else _ITEM_END).search(words, start, end)
            end = item_end.start() if item_end else end
            if not is_minus and (end - start > _LONGEST_ITEM or _TASK.match(words, start)):
                continue
        scopes.append(Scope(start, end, "negated", mark.group()))
    return scopes
