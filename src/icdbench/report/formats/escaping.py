"""Plain text made literal in LaTeX and in Markdown."""

import re
import unicodedata

from anyascii import anyascii

# Only what LaTeX's default fonts have as outlines, so that a table needs no font package.
_LATEX = {
    **{character: "\\" + character for character in "#%&_{}"},
    "$": r"$\$$",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "[": "{[}",  # after a row's end, [ and * would be read as its arguments
    "*": "{*}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": "{`}",
    "“": "{``}",
    "”": "{''}",
    "…": r"\ldots{}",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "−": r"$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "→": r"$\rightarrow$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "α": r"$\alpha$",
    "θ": r"$\theta$",
    "χ": r"$\chi$",
    "Δ": r"$\Delta$",
    "²": r"\textsuperscript{2}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_LONG_WORD = 24  # characters, beyond which a word is given places to break


def printable(text: str) -> str:
    """One line of text, with what pdflatex cannot set transliterated into Latin letters."""
    characters = unicodedata.normalize("NFC", text)
    latin = "".join(c if c in _LATEX or _accented(c) else anyascii(c) for c in characters)
    return " ".join("".join(c if c.isprintable() else " " for c in latin).split())


def latex(text: str) -> str:
    """LaTeX that prints `text` and does nothing else."""
    words = []
    for word in printable(text).split():
        pieces = re.findall(r"\w{1,10}\W?|\W", word) if len(word) > _LONG_WORD else [word]
        escaped = ("".join(_LATEX.get(c) or _accented(c) or c for c in piece) for piece in pieces)
        words.append(r"\allowbreak{}".join(escaped))
    return re.sub("-(?=-)", "-{}", " ".join(words))  # two hyphens would print as a dash


def markdown(text: str) -> str:
    """Markdown, fit for a table cell, that shows `text` and does nothing else."""
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))


def _accented(character: str) -> str | None:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS):
        return None
    base = rf"\{letter}" if letter in "ij" else letter  # dotless under an accent
    return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
