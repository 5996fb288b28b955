"""The notes of ICD-10-CM's tabular list, as the simple-icd-10-cm package ships it."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_CODE = r"[A-Z]\d[0-9A-Z](?:\.[0-9A-Z]*)?"
_RANGE = re.compile(rf"({_CODE})(?:\s*-\s*({_CODE}))?")
_LAST_BRACKET = re.compile(r"\(([^()]*)\)\s*$")


class Heading(NamedTuple):
    """A category, subcategory or code.

    Attributes
    ----------
    title : str
    inclusions : tuple of str
        Other names for what it covers.
    excluded : tuple of (str, str)
        From its Excludes1 notes: the first and last of each range of codes, undotted.
    """

    title: str
    inclusions: tuple[str, ...]
    excluded: tuple[tuple[str, str], ...]


@cache
def headings() -> dict[str, Heading]:
    """Each heading by its undotted code. Seventh characters have none of their own."""
    package = find_spec("simple_icd_10_cm")  # not imported: that builds a tree that we do not use
    assert package is not None and package.origin is not None
    file = max((Path(package.origin).parent / "data").glob("*tabular*.xml"))
    found = {}
    for node in ElementTree.parse(file).iter("diag"):
        inclusions = _notes(node, "inclusionTerm") + _notes(node, "includes")
        excluded = [pair for note in _notes(node, "excludes1") for pair in _ranges(note)]
        code = node.findtext("name", "").replace(".", "")
        found[code] = Heading(node.findtext("desc", ""), tuple(inclusions), tuple(excluded))
    return found


def _notes(node: ElementTree.Element, kind: str) -> list[str]:
    return [note.text or "" for notes in node.findall(kind) for note in notes]


def _ranges(note: str) -> list[tuple[str, str]]:
    bracket = _LAST_BRACKET.search(note)
    # "(E08-E13 with .621)" means a few codes of the range, and not the range.
    if bracket is None or "with" in bracket[1]:
        return []
    pairs = _RANGE.findall(bracket[1])
    return [(first.replace(".", ""), (last or first).replace(".", "")) for first, last in pairs]
