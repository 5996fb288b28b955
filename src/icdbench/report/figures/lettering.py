"""Users' text, made to fit a figure."""

from functools import cache

from anyascii import anyascii
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags

from icdbench.report.figures.style import TYPE
from icdbench.runs.run import Run

_POINTS_PER_INCH = 72


@cache
def _advance(character: str, family: str = "DejaVu Sans") -> float | None:
    """A character's width as a share of the type size; None if the font lacks it."""
    font = get_font(findfont(FontProperties(family=[family])))
    if not font.get_char_index(ord(character)):
        return None
    glyph = font.load_char(ord(character), LoadFlags.NO_SCALE)
    return float(glyph.horiAdvance / font.units_per_EM)


def printable(text: str, family: str = "DejaVu Sans") -> str:
    """On one line, and transliterated where the font has no glyph."""
    characters = (c for c in " ".join(text.split()) if c.isprintable())
    return "".join(anyascii(c) if _advance(c, family) is None else c for c in characters)


def inches(text: str, size: float = TYPE) -> float:
    """The width of a printable line."""
    return sum(_advance(character) or 0 for character in text) * size / _POINTS_PER_INCH


def fit(text: str, room: float, size: float = TYPE) -> str:
    """Printable, and at most `room` inches wide. Names differ at their ends, so the middle goes."""
    text = printable(text)
    if inches(text, size) <= room:
        return text
    half = (room - inches("…", size)) / 2
    return f"{_start(text, half, size)}…{_start(text[::-1], half, size)[::-1]}"


def _start(text: str, room: float, size: float) -> str:
    end = 0
    while inches(text[: end + 1], size) <= room and end < len(text):
        end += 1
    return text[:end]


def label_name(run: Run, label: str) -> str:
    """A bare number would not read as a code group."""
    return f"Group {label}" if run.suite.labels.scheme == "groups" else label
