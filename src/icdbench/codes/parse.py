"""The spellings of ICD-9-CM and ICD-10-CM diagnosis codes.

Codes are checked by form and never against a dictionary, which would lack the retired ones.
"""

import re

_FORMS = {
    9: re.compile(r"(\d{3}|V\d\d)\.?\d{0,2}|E(0[0-3]\d|[89]\d\d)\.?\d?", re.ASCII),
    10: re.compile(r"([A-Z]\d[\dA-Z]|QA\d)\.?[\dA-Z]{0,4}", re.ASCII),
}


def _tidy(spelling: str) -> str:
    return spelling.strip().upper().rstrip("†*")  # the WHO's marks of cause and manifestation


def versions_of(spelling: str) -> tuple[int, ...]:
    """The ICD versions in which this can be a code: none, one or both."""
    tidy = _tidy(spelling)
    return tuple(version for version, form in _FORMS.items() if form.fullmatch(tidy))


def normalise(spelling: str) -> str:
    """The code in upper case with no dot: `` i50.9`` gives ``I509``."""
    return _tidy(spelling).replace(".", "")


def category(code: str, version: int) -> str:
    """The part of a code before its dot. A label of version 0 is its own category."""
    if version == 0:
        return code
    code = normalise(code)
    return code[:4] if version == 9 and code.startswith("E") else code[:3]
