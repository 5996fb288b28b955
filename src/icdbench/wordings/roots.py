"""Roots: stems that English and Spanish medical words have in common.

"Hepatomegaly" and "hepatomegalia" have one root, so Spanish notes can match English titles.
"""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from anyascii import anyascii

from icdbench.text.terms import stop_words

_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("ph", "f"),
        ("ch|qu|ck|k", "c"),
        ("h", ""),
        ("y", "i"),
        ("[ao]e(?=..)", "e"),
        ("^es(?=[cfpt])", "s"),
        ("nm", "m"),
        ("mf", "nf"),
        ("[tc]ion", "sion"),
        (r"(.)\1", r"\1"),
    )
]
_NOT_PLAIN = re.compile("[^a-z0-9]")
_PLURAL = re.compile(r"(?<=...)(?<![ius])s\Z")
_ENDING = re.compile(
    r"(?:(?<=....)(?:asion|ated?|ad[oa]|ing|ed|ical|ic|ous|os[oa]|ari|al|ar|i?um|us)|(?<=...))"
    r"[aeio]*\Z"
)
_SHORTEST_RESPELT = 4  # shorter words are mostly abbreviations, in which every letter counts


@cache
def vocabulary() -> dict[str, list[str]]:
    """The lists of ``vocabulary.toml``, each as its lines."""
    content = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
    return {name: text.strip().splitlines() for name, text in content.items()}


@lru_cache(maxsize=2**19)
def root_of(word: str) -> str:
    """The root of a case-folded word; empty for a Spanish stop word, or a number above 9."""
    plain = word if word.isascii() else anyascii(word).lower()
    if word in stop_words("spanish") or (plain.isdigit() and len(plain) > 1):
        return ""
    plain = _NOT_PLAIN.sub("", plain)
    if len(plain) < _SHORTEST_RESPELT or not plain.isalpha():
        return plain
    plain = _PLURAL.sub("", plain)
    for pattern, replacement in _SPELLINGS:
        plain = pattern.sub(replacement, plain)
    return _ENDING.sub("", plain, count=1)


@cache
def synonyms() -> dict[str, tuple[str, ...]]:
    """For a root, the roots of the words that titles use for the same thing."""
    found: dict[str, set[str]] = {}
    for name in ("synonyms", "abbreviations", "spanish"):
        for line in vocabulary()[name]:
            for entry in line.split(";"):
                words, meant = (list(map(root_of, side.split())) for side in entry.split("="))
                for root in filter(None, words):
                    found.setdefault(root, set()).update(set(meant) - {root, ""})
    return {root: tuple(sorted(meant)) for root, meant in found.items()}


def side_of(root: str) -> int:
    """1 if a `root` means left, 2 if it means right, and otherwise 0."""
    return _sides().get(root, 0)


@cache
def _sides() -> dict[str, int]:
    sides = {root_of("left"): 1, root_of("right"): 2}
    for root, meant in synonyms().items():
        for each in sides.keys() & meant:
            sides[root] = sides[each]
    return sides
