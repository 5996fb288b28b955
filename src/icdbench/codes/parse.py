"""The spellings of ICD-9-CM and ICD-10-CM diagnosis codes.

A code is recognised by its form, since the official lists lack retired, newer and national codes.
"""

import re
from functools import lru_cache

from icdbench.codes.lists import SHORTEST_CODE, listed_stems

# The WHO's dagger and asterisk, what is typed in their place, and ICD-10-GM's "!".
MARKS = "†‡✝✞+*∗＊!"
DASHES = "‐‑‒–—−-"  # the hyphen is last, so that these may end a class in a regular expression

_FORMS = {
    9: re.compile(r"(\d{3}|V\d\d)\.?\d{0,2}|E(0[0-3]\d|[89]\d\d)\.?\d?", re.ASCII),
    10: re.compile(r"([A-Z]\d[\dA-Z]|QA\d)\.?[\dA-Z]{0,4}", re.ASCII),
}
# British exports fill the fourth place, then add a site (M45X9) or D or A for the two marks.
# In J09.X1 and M01.X0 the X belongs to the code.
_FOURTH_X = re.compile(r"^(?!J09|M01)([A-U]\d\d\.?)X(?:(\d)|[AD])$")


def _plain(spelling: str) -> str:
    return spelling.strip().upper().strip(MARKS)


@lru_cache(maxsize=100_000)  # a reader asks several things about each spelling
def _tidy(spelling: str) -> str:
    code = _plain(spelling).rstrip(DASHES)
    if "X" not in code or not code[1:2].isdigit():
        return code
    # A last X holds a place in W19.XXX, which W19.XXXA completes. In I10X it only fills a field.
    while len(code) > SHORTEST_CODE and code.endswith("X") and not _is_listed(code):
        code = code[:-1]
    return _FOURTH_X.sub(r"\1\2", code)


def _is_listed(code: str) -> bool:
    return code.replace(".", "") in listed_stems(10)


def is_padded(spelling: str) -> bool:
    """Whether a spelling has an X or a dash that is no part of its code, as ``I10X`` has."""
    return _tidy(spelling) != _plain(spelling)


def versions_of(spelling: str) -> tuple[int, ...]:
    """The ICD versions in which a spelling has the form of a diagnosis: none, one or both."""
    tidy = _tidy(spelling)
    return tuple(version for version, form in _FORMS.items() if form.fullmatch(tidy))


def normalise(spelling: str) -> str:
    """The code in upper case, with no dot, mark or padding: `` i50.9`` gives ``I509``."""
    return _tidy(spelling).replace(".", "")


def category(code: str, version: int) -> str:
    """The part of a code before its dot.

    Parameters
    ----------
    code : str
        In any spelling.
    version : {9, 10, 0}
        A label of version 0 is its own category.
    """
    if version == 0:
        return code
    code = normalise(code)
    return code[:4] if version == 9 and code.startswith("E") else code[:3]
