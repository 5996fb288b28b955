"""Forms: answers such as "Diabetes: No", check boxes, and plus and minus signs."""

import re
from collections import defaultdict

from icdbench.text.cues_labels import VALUE, label_before
from icdbench.text.cues_lexicon import Cue, lexicon
from icdbench.text.cues_page import Page, Scope
from icdbench.text.sentence_spans import Span

_LEADER = " \t\r\n:=?|._–—-"  # what may lie between a label and its answer
_LONGEST_LEADER = 80
_SEPARATOR = re.compile(r"[:=?|\t–—-]|\.\.|__|  ")
_NEXT_LABEL = r"[^\W\d][\w/'() -]{0,40}?"
_ANSWER_END = re.compile(
    rf"""
    (?:\ (?:known|history|hx|evidence|reported|noted|seen)){{0,2}}
    (?: \ {{0,80}}(?:[,;.|\t()\r\n]|\Z|[–—-]\s)
      | (?P<field>\ {{1,80}}{_NEXT_LABEL}(?:[:=?]|\ [–—-])\ {{0,12}}(?P<value>{VALUE})?)
    )
    """,
    re.VERBOSE,
)
_WRAPPED = re.compile(r"[ \r]*\n(?![^\n:?-]{1,40}[:?-])[ \t]*[a-z]")

_TICKED = r"\[[x✓✔√+]\]|\([x✓✔√+]\)|[☑☒✓✔■⊕]"
_UNTICKED = r"\[[ _]{0,3}\]|\( \)|[☐□]|\([-−–]\)|\[[-−–]\]|⊖"
_BOX = f"(?:{_TICKED}|{_UNTICKED})"
_BOX_START = re.compile(r"[(\[☑☒✓✔■⊕☐□⊖](?:(?<![(\[])|[x✓✔√+ _−–-]{0,3}[)\]])")
_OPTION = r"\b(?:yes|no|y|n|unknown|denies|present|absent)\b"
_CHOICE = re.compile(
    rf"(?:{_BOX} ?{_OPTION}[ \t,/]{{0,12}}){{2,3}}|(?:{_OPTION} ?{_BOX}[ \t,/]{{0,12}}){{2,3}}"
    rf"|{_BOX} ?{_OPTION}(?! [a-z])"
)
_CHOICE_PART = re.compile(f"(?P<ticked>{_TICKED})|{_UNTICKED}|(?P<option>{_OPTION})")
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


def read_forms(page: Page, cues: list[Cue]) -> tuple[list[Scope], list[Cue]]:
    """The fields that a form denies, and the cues that are not answers to it."""
    scopes, choices = _read_boxes(page)
    in_choice: set[int] = set()
    for start, end in choices:
        in_choice.update(range(start, end))
    answers = lexicon().answers
    others = []
    for cue in cues:
        if cue.start in in_choice:
            continue
        label = _answered_label(page, cue) if cue.phrase in answers else None
        if label:
            scopes.append(Scope(label[0], label[1], "negated", cue.phrase))
            others.append(cue._replace(roles={"negated": "stops"}))
        else:
            others.append(cue)
    return scopes, others


def _answered_label(page: Page, cue: Cue) -> Span | None:
    """The label that a cue answers. In "Lungs: no wheeze", "no" answers none."""
    label_end = _before_leader(page.words, cue.start)
    leader = page.words[label_end : cue.start]
    if leader == " ":
        is_separate = page.text.startswith(("No\n", "No\r"), cue.start)
    elif "\n" in leader:
        is_separate = leader.lstrip().startswith((":", "?"))
    else:
        is_separate = _SEPARATOR.search(leader) is not None
    if not (is_separate and label_end and _stands_alone(page, cue)):
        return None
    return _label_ending_at(page, label_end)


def _stands_alone(page: Page, cue: Cue) -> bool:
    after = _ANSWER_END.match(page.words, cue.end)
    if after is None or _WRAPPED.match(page.text, cue.end):
        return False
    if after["field"] is None:
        return True
    # Case tells "Gout: No Heart failure:" from "Lungs: No wheeze Heart:" and "NO WHEEZE HEART:".
    field = page.text[after.start("field") : after.end("field")]
    is_spaced = field.startswith("  ")
    answer = page.text[cue.start : cue.end]
    if answer.isupper() and len(answer) > 1:
        return is_spaced or after["value"] is not None
    if field.lstrip()[0].isupper():
        return True
    return after["value"] is not None and field.partition(":")[0].islower()


def _before_leader(words: str, at: int) -> int:
    start = max(0, at - _LONGEST_LEADER)
    return start + len(words[start:at].rstrip(_LEADER))


def _label_ending_at(page: Page, end: int, floor: int = 0) -> Span:
    floor = max(floor, page.sentence_at(end - 1)[0])
    return label_before(page, floor, end), end


def _read_boxes(page: Page) -> tuple[list[Scope], list[Span]]:
    """The items that boxes and signs deny, and where the choices of yes or no are."""
    words = page.words
    scopes: list[Scope] = []
    choices: list[Span] = []
    if _BOX_START.search(words):
        for choice in _CHOICE.finditer(words):
            if _is_no(choice.group()):
                floor = choices[-1][1] if choices else 0
                start, end = _label_ending_at(page, _before_leader(words, choice.start()), floor)
                scopes.append(Scope(start, end, "negated", "no"))
            choices.append(choice.span())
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
            start, end = _label_ending_at(page, _before_leader(words, mark.start()), floor)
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
