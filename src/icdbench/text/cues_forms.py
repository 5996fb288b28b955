"""Forms, whose answers come after what they deny: "Diabetes: No"."""

import re

from icdbench.text.cues_boxes import read_boxes
from icdbench.text.cues_labels import VALUE, before_leader, label_ending_at
from icdbench.text.cues_lexicon import Cue, lexicon
from icdbench.text.cues_page import Page, Scope
from icdbench.text.sentence_spans import Span

_SEPARATOR = re.compile(r"[:=?|\t–—-]|\.\.|__|  ")
_NEXT_LABEL = r"[^\W\d][\w/'() -]{0,40}?"
_ANSWER_END = re.compile(
    rf"""
    (?:\ (?:known|history|hx|evidence|reported|noted|seen|of)){{0,3}}
    (?: \ {{0,80}}(?:[,;.|\t()\]\r\n]|\Z|[/–—-]\s|\d\d?\.\s)
      | (?P<field>\ {{1,80}}{_NEXT_LABEL}(?:[:=?]|\ [–—-])\ {{0,12}}(?P<value>{VALUE})?)
    )
    """,
    re.VERBOSE,
)
_WRAPPED = re.compile(r"[ \r]*\n(?![^\n:?-]{1,40}[:?-])[ \t]*[a-z]")


def read_forms(page: Page, cues: list[Cue]) -> tuple[list[Scope], list[Cue]]:
    """The fields that a form denies, and the cues that are not answers to it."""
    scopes, choices = read_boxes(page)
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
    label_end = before_leader(page.words, cue.start)
    leader = page.words[label_end : cue.start]
    if leader == " ":
        is_separate = page.text.startswith(("No\n", "No\r"), cue.start)
    elif leader.endswith(("(", "[")):
        is_separate = page.words.startswith((")", "]"), cue.end)
    elif "\n" in leader:
        is_separate = leader.lstrip().startswith((":", "?"))
    else:
        is_separate = _SEPARATOR.search(leader) is not None
    if not (is_separate and label_end and _stands_alone(page, cue)):
        return None
    return label_ending_at(page, label_end)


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
