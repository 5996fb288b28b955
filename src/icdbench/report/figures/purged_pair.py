"""A purged note beside the note that replaced it (2019, Fig. 4)."""

import re
import textwrap
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from icdbench.report.artefacts import Figure, Missing
from icdbench.report.figures.canvas import sheet
from icdbench.report.figures.lettering import printable
from icdbench.report.figures.style import BLUE, GREY, PAGE, RED, SMALL_TYPE
from icdbench.report.wording import sentences
from icdbench.runs.run import Run

_FONT = "DejaVu Sans Mono"
_CHARACTER, _LINE = 0.602 * SMALL_TYPE / 72, 0.125  # inches
_BOX, _PAD, _HEADING = PAGE / 2 - 0.1, 0.08, 0.2
_ACROSS, _MOST_LINES = int((_BOX - 2 * _PAD) / _CHARACTER), 24
_MOST_WORDS = 2000  # matching is quadratic

# A line is its words, each with whether the other note lacks it.
Line = list[tuple[str, bool]]


def build(run: Run) -> Figure:
    pair = run.detail("purged_pair")
    if not pair:
        raise Missing("No note was purged in favour of one with new text.")
    older, newer = (_words(pair[name]) for name in ("older", "newer"))
    notes = [_lines(*each) for each in zip((older, newer), _unshared(older, newer), strict=True)]
    excerpts = [_excerpt(lines) for lines in notes]

    height = max(map(len, excerpts)) * _LINE + 2 * _PAD
    figure, axes = sheet(PAGE, _HEADING + height + 0.03)
    marks = [{"color": BLUE, "weight": "bold"}, {"color": RED, "style": "oblique"}]
    titles = ["Older note, purged", "Newer note"]
    for left, title, lines, mark in zip(
        (0.03, PAGE - 0.03 - _BOX), titles, excerpts, marks, strict=True
    ):
        axes.text(left, _HEADING - 0.06, title)
        axes.add_patch(Rectangle((left, _HEADING), _BOX, height, fill=False, ec=GREY, lw=0.6))
        _write(axes, left + _PAD, lines, mark)
    caption = sentences(
        f"Two notes of one patient. Their Monge-Elkan similarity is {pair['score']:.3f}, which "
        f"reaches θ = {pair['threshold']:.3f}, so the older is purged. New text is in red italics; "
        "text that only the older note has is in blue bold.",
        "An ellipsis marks lines left out." if excerpts != notes else "",
    )
    return Figure("A purged note", caption, figure, private=True)


def _words(note: str) -> list[str]:
    words = printable(note, _FONT).split()[:_MOST_WORDS]
    return [
        piece for word in words for piece in textwrap.wrap(word, _ACROSS, break_on_hyphens=False)
    ]


def _unshared(older: list[str], newer: list[str]) -> tuple[list[bool], list[bool]]:
    """For each word of each note, whether it is outside the passages that they share."""
    a, b = ([re.sub(r"\W", "", word).lower() for word in note] for note in (older, newer))
    only_older, only_newer = [True] * len(a), [True] * len(b)
    for i, j, size in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks():
        only_older[i : i + size] = only_newer[j : j + size] = [False] * size
    return only_older, only_newer


def _lines(words: list[str], marked: list[bool]) -> list[Line]:
    wrapped = textwrap.wrap(" ".join(words), _ACROSS, break_on_hyphens=False)
    marks = iter(marked)
    return [[(word, next(marks)) for word in line.split()] for line in wrapped]


def _excerpt(lines: list[Line]) -> list[Line]:
    """As many lines as fit, from just before the first difference."""
    first = next((i for i, line in enumerate(lines) if any(mark for _, mark in line)), 0)
    start = max(0, min(first - 2, len(lines) - _MOST_LINES))
    end, gap = start + _MOST_LINES, [[("…", False)]]
    return gap * (start > 0) + lines[start:end] + gap * (end < len(lines))


def _write(axes: Axes, left: float, lines: list[Line], mark: dict[str, Any]) -> None:
    for row, line in enumerate(lines):
        x, y = left, _HEADING + _PAD + (row + 0.75) * _LINE
        for marked, words in groupby(line, key=lambda word: word[1]):
            text = " ".join(word for word, _ in words)
            axes.text(x, y, text, family=_FONT, size=SMALL_TYPE, **(mark if marked else {}))
            x += (len(text) + 1) * _CHARACTER
