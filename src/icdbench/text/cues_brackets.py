"""Brackets, which keep the cues inside them apart from the rest of the sentence."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from icdbench.text.cues_lexicon import Cue
from icdbench.text.cues_page import Scope
from icdbench.text.sentence_spans import Span

_BRACKET = re.compile(r"[()\[\]]")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LONGEST_MARK = len("(+)")


def blank_brackets(words: str) -> str:
    """The text with each aside blanked out, so that its commas and verbs end no list."""
    if "(" not in words and "[" not in words:
        return words
    return _BRACKETED.sub(_blank, words)


def _blank(aside: re.Match[str]) -> str:
    size = len(aside.group())
    return aside.group() if size <= _LONGEST_MARK else "_" * size


def by_bracket(words: str, sentence: Span, cues: list[Cue]) -> dict[Span, list[Cue]]:
    """Group cues by the innermost pair of brackets around them, or else under the sentence."""
    if not _BRACKET.search(words, sentence[0], sentence[1]):
        return {sentence: cues}
    pairs = {}
    unclosed = []
    for bracket in _BRACKET.finditer(words, sentence[0], sentence[1]):
        if bracket.group() in "([":
            unclosed.append(bracket.end())
        elif unclosed:
            pairs[unclosed.pop()] = bracket.start()

    waiting = sorted(pairs.items(), reverse=True)
    around = [sentence]
    groups = defaultdict(list)
    for cue in cues:
        while waiting and waiting[-1][0] <= cue.start:
            around.append(waiting.pop())
        while len(around) > 1 and around[-1][1] <= cue.start:
            around.pop()
        groups[around[-1]].append(cue)
    return groups


def without_asides(
    scopes: Iterable[Scope], kind: str, brackets: dict[Span, list[Cue]]
) -> Iterator[Scope]:
    """Cut from scopes what follows a stop in brackets: "no fever (but chills) or cough"."""
    asides = []
    for (_, end), cues in brackets.items():
        stops = [cue.start for cue in cues if cue.roles[kind] == "stops"]
        if stops:
            asides.append((stops[0], end))
    asides.sort()
    for scope in scopes:
        first, last = bisect_left(asides, (scope.start, 0)), bisect_left(asides, (scope.end, 0))
        start = scope.start
        for aside_start, aside_end in asides[first:last]:
            yield scope._replace(start=start, end=aside_start)
            start = max(start, aside_end)
        yield scope._replace(start=start)
