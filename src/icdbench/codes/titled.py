"""Finding the codes in a cell that also holds their titles.

A code is told from a word of a title by where it stands: it opens an entry, is in brackets, or
closes an entry that opens with a title. Anywhere else it may be either, and is not guessed.
"""

import re
from functools import lru_cache

from icdbench.codes.lists import gem, listed_stems
from icdbench.codes.parse import DASHES, MARKS, normalise, versions_of
from icdbench.codes.procedures import ICD9_PROCEDURE, is_procedure


class UnclearError(ValueError):
    """Something in a cell may be a code, or may be part of a title or of a range."""


_DASH = f"[{DASHES}]"
_BETWEEN_ENTRIES = re.compile(r"""[;|\r\n]|['"]\s*,\s*['"]""")
_LIST_NUMBER = re.compile(r"(?:^|(?<=,))\s*\d{1,2}[.)]\s")
_TOKEN = re.compile(r"[^\W_]+(?:\.[^\W_]+)*")
_LEFT_OVER = re.compile(rf"{_TOKEN.pattern}|\?")  # a queried code is not a recorded one
_WORD = re.compile(r"[^\W\d_]{2}")
_MISTYPED = re.compile(r"[A-Z]{1,2}\d\w*\.\w+|\d{3,}\.\d+", re.IGNORECASE)
_SHORT = re.compile(r"[A-Z\d]\d")

# Vitamins, vertebrae and strains.
_LOOKALIKES = frozenset(["B12", "T10", "T11", "T12", "O157", "P450"])
_NAMED_LIKE_A_CODE = re.compile(
    r"\b(?:HLA|CA|antigen|coenzyme|coli|parvovirus)[ -]$", re.IGNORECASE
)
_QUANTITY_AFTER = re.compile(
    rf"\+?\s*(?:{_DASH}\d|,\d{{3}}\b(?!\.)\W*(?:\d|g)|[%°]|/\d{{1,3}}\b(?!\.)|(?:m?c?g|kg|gm|grams?|"
    r"ml|mm|mmhg|cm|mmol|units?|hours?|days?|weeks?|months?|years?|percent|or|to)\b)",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(19|20)\d\d")
_QUANTITY_BEFORE = re.compile(rf"\d{_DASH}$|(?<![\w.])\d{{1,2}},$|[<>≤≥]=?\s*$")

_OPENS = re.compile(r"(?:[,)\]]|\s[/&+]|^\s+and)\s*$")
_OPENS_BRACKET = re.compile(r"[(\[{]\s*(?:ICD[\w -]{0,8}[:\s]\s*)?$", re.IGNORECASE)
_ONLY_BRACKET = re.compile(r"[^\d(\[]+[(\[]")
_CLOSES_BRACKET = re.compile(rf"[.{MARKS}\s{DASHES}]*(?:[)\]}},/]|$|[A-Z]?\d\d)")
_CLOSES = re.compile(rf"""[.{MARKS}\s'"\]}}{DASHES}]*(?:,|$)""")
_TITLE_FOLLOWS = re.compile(rf"[.{MARKS}]*\s*(?:{_DASH}\s|{_DASH}[^\W\d]{{2}}|[:=]|\(\D)")
_WORDS_FOLLOW = re.compile(rf"\s*(?:{_DASH}|[:=(])\s*[^\W\d]{{2}}")
_INTRODUCES = re.compile(rf"(?:{_DASH}\s|[:=])\s*$")
_RANGE = re.compile(rf"\s*{_DASH}|\s+{_DASH}\s+|{_DASH}|\s+(?:to|through|thru)\s+")


def codes_among_titles(cell: str) -> tuple[list[str], bool]:
    """The codes of a cell as they are spelt, and whether it had a title.

    Parameters
    ----------
    cell : str
        Such as ``E11.9 - Type 2 diabetes; Heart failure, unspecified (I50.9)``. Text that is
        neither a code nor a code's title is returned among the codes, for the caller to refuse.

    Raises
    ------
    UnclearError
        If a code stands within a title, or codes form a range.
    """
    spellings: list[str] = []
    without_code: list[str] = []
    titled = False
    for entry in _BETWEEN_ENTRIES.split(cell):
        codes, has_title = _read_entry(entry.strip())
        spellings += codes
        if codes:
            titled |= has_title
        elif has_title:
            without_code.append(entry.strip())
    # Beside a titled code, words alone are the rest of a title that holds a semicolon.
    return spellings if titled else spellings + without_code, titled


@lru_cache(maxsize=100_000)  # the same entries recur from cell to cell
def _read_entry(entry: str) -> tuple[tuple[str, ...], bool]:
    entry = _LIST_NUMBER.sub(" ", entry)
    candidates = [token for token in _TOKEN.finditer(entry) if _may_be_code(token, entry)]
    # Beside I10 or 428.0, a number such as 2019 is not written as the entry's codes are.
    has_icd10 = any(versions_of(token[0]) == (10,) for token in candidates)
    has_dots = any("." in token[0] and versions_of(token[0]) for token in candidates)

    codes: list[str] = []
    between: list[str] = []
    title_first, end = False, 0
    for token in candidates:
        spelling, before, after = token[0], entry[end : token.start()], entry[token.end() :]
        if codes and _RANGE.fullmatch(before):
            raise UnclearError
        if not codes:
            title_first = bool(_TOKEN.search(before))
        placed = _stands_as_code(spelling, before, after, title_first)
        if spelling[0].isdigit():
            in_title = not title_first and _WORD.search(before) and _OPENS_BRACKET.search(before)
            likelier_word = _is_number(spelling, has_icd10, has_dots, placed)
            likelier_word |= bool(in_title) and spelling.isdigit()
        else:  # beside C43.9, the mutation V600E
            likelier_word = has_dots and _is_undotted_and_unlisted(spelling)
        if likelier_word:
            if not _heads_entry(before, after):
                continue
        elif not placed:
            raise UnclearError
        codes.append(spelling)
        between.append(before)
        end = token.end()
    between.append(entry[end:])

    titles = [text for text in between if _is_title(text)]
    for text in between:
        if text not in titles:
            codes += _LEFT_OVER.findall(text)
    return tuple(codes), bool(titles)


def _may_be_code(token: re.Match[str], entry: str) -> bool:
    spelling, before, after = token[0].upper(), entry[: token.start()], entry[token.end() :]
    if spelling[0].isdigit() and (_QUANTITY_AFTER.match(after) or _QUANTITY_BEFORE.search(before)):
        return False
    if is_procedure(spelling) or ICD9_PROCEDURE.fullmatch(spelling):
        return True
    if "." in spelling:
        return bool(versions_of(spelling) or _MISTYPED.fullmatch(spelling))
    if not versions_of(spelling):
        return bool(_SHORT.fullmatch(spelling)) and _is_set_like_a_code(before, after)
    if len(spelling) == 3 and _NAMED_LIKE_A_CODE.search(before):
        return False
    # T2DM, H1N1 and A1C have a letter in the third place, as only a few real categories do.
    lookalike = spelling[2].isalpha() and spelling[:3] not in listed_stems(10)
    if lookalike or normalise(spelling) in _LOOKALIKES:
        return not _TOKEN.search(before) and bool(not after or _TITLE_FOLLOWS.match(after))
    return True


def _is_set_like_a_code(before: str, after: str) -> bool:
    """As ``I5`` is in ``I5 - Heart failure`` and in ``Heart failure (I5)``."""
    if not _TOKEN.search(before) or before.rstrip().endswith(","):
        return bool(_WORDS_FOLLOW.match(after))
    return after.strip() in (")", "]") and bool(_ONLY_BRACKET.fullmatch(before))


def _stands_as_code(spelling: str, before: str, after: str, title_first: bool) -> bool:
    """Whether a code may stand here. `before` is the text since the last code."""
    if not _TOKEN.search(before) or _OPENS.search(before):
        return True
    if _OPENS_BRACKET.search(before):
        return bool(_CLOSES_BRACKET.match(after))
    if title_first:
        set_off = "." in spelling or spelling.upper() in gem(10) or _INTRODUCES.search(before)
        return bool(set_off and _CLOSES.match(after))
    return bool(_TITLE_FOLLOWS.match(after))


def _heads_entry(before: str, after: str) -> bool:
    """Whether this is the place of a code and of nothing else, whatever stands there."""
    if not _TOKEN.search(before):
        return not re.match(r"\s+[^\W\d]", after)  # not "2019 stroke"
    return bool(_OPENS.search(before) and _WORDS_FOLLOW.match(after))


def _is_undotted_and_unlisted(spelling: str) -> bool:
    if "." in spelling or len(spelling) <= 3 or is_procedure(spelling):
        return False
    return not any(normalise(spelling) in listed_stems(version) for version in (9, 10))


def _is_number(spelling: str, has_icd10: bool, has_dots: bool, placed: bool) -> bool:
    """Whether these digits are likelier a year, a weight or a reading than a code."""
    if is_procedure(spelling) and placed:
        return False
    if ICD9_PROCEDURE.fullmatch(spelling):
        return has_icd10 or not placed
    if "." in spelling:
        return has_icd10 and not placed
    is_year = not placed and bool(_YEAR.fullmatch(spelling))
    return has_icd10 or is_year or (has_dots and len(spelling) > 3)


def _is_title(text: str) -> bool:
    """A title has a word, or is set off as one: in ``I10, I5`` the rest is a mistyped code."""
    return bool(_WORD.search(text) or (_TITLE_FOLLOWS.match(text) and re.search(r"[^\W\d]", text)))
