"""The forms of procedure codes, which exports often list among the diagnoses."""

import re

_PCS = re.compile(r"[0-9BCDFGHX][0-9A-HJ-NP-Z]{6}", re.ASCII)
PCS_OR_ITS_START = re.compile(r"[0-9BCDFGHX][0-9A-Z]{3,6}", re.ASCII)
# Of the whole ones: ICD-10-CM's diagnoses, padded or not; words; and numbers of other kinds.
_NOT_PCS = re.compile(
    r"[CDG]\d\d[\dX]{4}|H\d.*|X(?!05\d|2)\d\d...[ADSX]|[A-Z]\d+X+|[A-Z]{6}[A-Y]|(?!0|30)\d{7}"
)
_CPT_WITH_LETTER_OR_MODIFIER = re.compile(r"\d{4}[FTU]|(\d{5}|[A-V]\d{4})-[\dA-Z]{2}", re.ASCII)

# These forms are also those of diagnoses, with no dot or with no leading zero.
ICD9_PROCEDURE = re.compile(r"\d\d\.\d{0,2}", re.ASCII)
CPT = re.compile(r"\d{5}", re.ASCII)
HCPCS = re.compile(r"[ABCEGHJKLMPQRSTUV]\d{4}", re.ASCII)


def is_cpt_or_hcpcs(spelling: str) -> bool:
    """Whether an upper-case `spelling` has the form of a code of CPT or HCPCS."""
    return any(form.fullmatch(spelling) for form in (CPT, HCPCS, _CPT_WITH_LETTER_OR_MODIFIER))


def is_procedure(spelling: str) -> bool:
    """Whether its form alone shows a spelling to be a procedure, as for ``B2111ZZ``."""
    if _CPT_WITH_LETTER_OR_MODIFIER.fullmatch(spelling.upper()):
        return True
    if "." in spelling and not spelling[0].isalpha():
        return False
    code = spelling.upper().replace(".", "")
    return bool(_PCS.fullmatch(code)) and not _NOT_PCS.fullmatch(code)
