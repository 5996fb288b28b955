"""The wordings that the classifications give their codes. Nothing here reads a note."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from icdbench.codes.groups import GROUPS, group_of
from icdbench.codes.lists import PCS_STEM, code_range, diagnosis_titles, procedure_titles
from icdbench.codes.spelling import Code, codes_of_labels
from icdbench.codes.tabular import headings
from icdbench.text.terms import stop_words
from icdbench.wordings.lexicon import MOST_ROOTS
from icdbench.wordings.roots import root_of

# Words in brackets are optional in ICD, and what follows "without" or "except" is absent.
_INESSENTIAL = re.compile(
    r"\([^)]*\)|\[[^\]]*\]|\b(?:without|except)\b.*"
    r"|,? not (?:elsewhere classified|otherwise specified)"
    r"|\b(?:of |in )?unspecified (?:site|part|type|organism|side|cause|nature|behavior|region)s?\b"
    r"|\b(?:unspecified|specified|nos|nec|uncomplicated|approach|initial encounter)\b|'s\b"
    r"|via natural or artificial opening"
)
WORD = re.compile(r"[^\W_]+")
_CHOICE = re.compile(r"(\w+) (?:and|or|and/or) (\w+)")

Roots = tuple[str, ...]


class Official(NamedTuple):
    """A wording of a label. It `is_own` if it names the label itself, and not a code below it."""

    label: int
    roots: Roots
    is_own: bool


def official_wordings(labels: Sequence[str]) -> list[Official]:
    """The titles and inclusion terms of each label, and of the codes below it."""
    found = []
    for number, (label, code) in enumerate(zip(labels, codes_of_labels(labels), strict=True)):
        own = dict.fromkeys(wordings_of(code) if code and label not in GROUPS else ())
        below = {roots: None for each in _below(label, code) for roots in wordings_of(each)}
        found += [Official(number, roots, roots in own) for roots in own | below]
    return found


@cache
def wordings_of(code: Code) -> tuple[Roots, ...]:
    """The sorted roots of each name of a `code`."""
    found: dict[Roots, None] = {}
    for name in _names(code):
        for variant in _variants(_INESSENTIAL.sub(" ", name.lower())):
            roots = roots_of(variant)
            if 0 < len(roots) <= MOST_ROOTS:
                found[roots] = None
    return tuple(found)


@cache
def listed_codes(version: int, procedure: bool) -> list[str]:
    """The sorted codes that have a name. Of ICD-10-CM, these include the headings."""
    if procedure:
        return sorted(procedure_titles(version))
    return sorted(headings() if version == 10 else diagnosis_titles(version))


@cache
def title_rarity() -> pd.Series:
    """By root, the log of how few of ICD-10-CM's categories have it in a title."""
    by_category: dict[str, list[str]] = {}
    for code, heading in headings().items():
        by_category.setdefault(code[:3], []).append(heading.title.lower())
    counts = Counter(root for titles in by_category.values() for root in roots_of(" ".join(titles)))
    return np.log(len(by_category) / pd.Series(counts))


def _names(code: Code) -> list[str]:
    if not code.version:
        return []
    titles = (procedure_titles if code.procedure else diagnosis_titles)(code.version)
    if code.version == 10 and not code.procedure:
        # A seventh character, after any placeholders, says only which encounter it is.
        heading = headings().get(code.code) or headings().get(code.code[:6].rstrip("X"))
        if heading:
            return [heading.title, *heading.inclusions]
    if code.code in titles:
        return [titles[code.code]]
    if code.procedure and code.version == 10 and len(code.code) >= PCS_STEM:
        below = [titles[each] for each in _starting_with(code)]
        shared = set.intersection(*(set(WORD.findall(title)) for title in below or [""]))
        return [" ".join(sorted(shared - {"Open", "Percutaneous", "Device", "Substitute"}))]
    return []


def _below(label: str, code: Code | None) -> Iterator[Code]:
    if label in GROUPS:
        yield from _grouped()[label]
    elif code and code.version and not (code.procedure and code.version == 10):
        yield from (code._replace(code=each) for each in _starting_with(code))


def _starting_with(code: Code) -> list[str]:
    codes = listed_codes(code.version, code.procedure)
    return codes[code_range(codes, code.code, code.code)]


@cache
def _grouped() -> dict[str | None, list[Code]]:
    groups: dict[str | None, list[Code]] = {name: [] for name in (*GROUPS, None)}
    for version in (9, 10):
        for code in listed_codes(version, False):
            groups[group_of(code, version)].append(Code(code, version))
    return groups


def _variants(name: str) -> list[str]:
    """A name, and what is left of it with either side of its first "and" or "or"."""
    if not _CHOICE.search(name):
        return [name]
    return [name, _CHOICE.sub(r"\1", name, count=1), _CHOICE.sub(r"\2", name, count=1)]


def roots_of(text: str) -> Roots:
    """The distinct roots of a lower-case text, sorted."""
    words = set(WORD.findall(text)) - stop_words("nltk")
    return tuple(sorted(set(map(root_of, words)) - {""}))
