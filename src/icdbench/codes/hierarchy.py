"""Which codes say less than others, and which do not go together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from icdbench.codes.lists import code_range, diagnosis_titles, listed_stems, stems
from icdbench.codes.parse import category
from icdbench.codes.spelling import Code, codes_of_labels
from icdbench.codes.tabular import headings

_FEWEST_EXCEPTIONS = 5  # before coders are taken not to follow one-sided Excludes1 notes
_LEAST_OFFICIAL = 0.8  # the share of the labels
_VAGUE = re.compile(r"unspecified|not otherwise specified|without (?:mention of )?complication")
_UNCOMPLICATED = re.compile(r"\buncomplicated\b")
# The codes of these categories are different complaints, so one says nothing about another.
_LOOSE_CHAPTERS = {9: ("78", "79", "V", "E"), 10: ("R", "V", "W", "X", "Y", "Z")}


def less_specific(a: str, b: str) -> bool:
    """Whether the code `a` is an ancestor of the code `b`, or its "unspecified" relative.

    E11.9 is less specific than E11.622, and C64.9 than C64.1. Give both with their dots.
    """
    first, second = codes_of_labels([a, b])
    return first is not None and second is not None and _says_less(first, second)


def specific_pairs(labels: Sequence[str]) -> np.ndarray:
    """Pairs × 2 numbers of `labels`, in which the first is less specific than the second."""
    codes = codes_of_labels(labels)
    families = defaultdict(list)
    for number, code in enumerate(codes):
        if code is not None and code.version:
            families[code.version, code.procedure, code.code[:3]].append((number, code))
    pairs = [
        (i, j)
        for family in families.values()
        for i, a in family
        for j, b in family
        if _says_less(a, b)
    ]
    return np.array(pairs, np.int64).reshape(-1, 2)


def excluded_pairs(labels: Sequence[str]) -> np.ndarray:
    """Pairs × 2 numbers of `labels`, in which an Excludes1 note of the first names the second."""
    listed = sorted(
        (code.code, number)
        for number, code in enumerate(codes_of_labels(labels))
        if code is not None and code.version == 10 and not code.procedure
    )
    names = [name for name, _ in listed]
    pairs = set()
    for name, number in listed:
        for stem in filter(headings().__contains__, stems(name)):
            for first, last in headings()[stem].excluded:
                for other, other_number in listed[code_range(names, first, last)]:
                    if not other.startswith(stem):
                        pairs.add((number, other_number))
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def standing_conflicts(labels: Sequence[str], Y: Any) -> np.ndarray:
    """Pairs × 2 labels that are not to be predicted together.

    The hierarchy always holds, and so do Excludes1 notes by which two codes exclude each other.
    The one-sided notes hold unless the training labels `Y` break them at least half as often as
    chance would. CMS allows that for conditions that are unrelated, and the coders know best.

    Labels that only happen to look like codes, such as 100 and 1000, have no conflicts.
    """
    if np.mean([_is_official(code) for code in codes_of_labels(labels)]) < _LEAST_OFFICIAL:
        return np.empty((0, 2), np.int64)
    excluded, n_labels = excluded_pairs(labels), len(labels)
    is_mutual = np.isin(excluded @ [n_labels, 1], excluded @ [1, n_labels])
    first, second = excluded[~is_mutual].T
    excludes = sparse.csr_array((np.ones(len(first), np.int32), (first, second)), (n_labels,) * 2)
    broken = ((Y.astype(np.int32) @ excludes) * Y).sum()
    counts = Y.sum(axis=0)
    if broken >= max(counts[first] @ counts[second] / Y.shape[0] / 2, _FEWEST_EXCEPTIONS):
        excluded = excluded[is_mutual]
    return np.unique(np.sort(np.vstack([specific_pairs(labels), excluded]), axis=1), axis=0)


def _is_official(code: Code | None) -> bool:
    """Whether a code is listed. A procedure's spelling leaves no doubt."""
    return code is not None and (code.procedure or code.code in listed_stems(code.version))


def _says_less(a: Code, b: Code) -> bool:
    if a == b or a.version != b.version or a.procedure != b.procedure or not a.version:
        return False
    if b.code.startswith(a.code):
        return True
    if a.procedure or a.code.startswith(b.code):
        return False
    own, other = _vague_about(a), _vague_about(b)
    # Of two vague codes, the one that leaves more open says less.
    return own is not None and b.code.startswith(own) and (other is None or len(own) < len(other))


@cache
def _vague_about(code: Code) -> str | None:
    """The highest stem whose further detail the code leaves open, or None if it leaves none."""
    shortest = len(category(code.code, code.version))
    stem = None
    for length in range(len(code.code), shortest, -1):
        if not _is_vague_step(code.code[:length], code):
            break
        stem = code.code[: length - 1]
    is_loose = code.code.startswith(_LOOSE_CHAPTERS[code.version])
    return None if stem is None or (is_loose and len(stem) == shortest) else stem


def _is_vague_step(stem: str, code: Code) -> bool:
    """Whether the last character of a `stem` of the `code` adds nothing to what comes before."""
    if code.version == 9:
        title = diagnosis_titles(9).get(code.code, "").lower()
        is_last = stem == code.code
        marks = "90" if is_last and len(stem) > len(category(stem, 9)) + 1 else "9"
        return stem[-1] in marks and bool(_VAGUE.search(title))
    if stem[-1] not in "09" or stem not in headings() or stem[:-1] not in headings():
        return False
    own, parent = (headings()[each].title.lower() for each in (stem, stem[:-1]))
    adds_vagueness = len(_VAGUE.findall(own)) > len(_VAGUE.findall(parent))
    return adds_vagueness or bool(_UNCOMPLICATED.search(own))
