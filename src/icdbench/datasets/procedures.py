"""Telling procedures from diagnoses, by a code's form and by the rest of its table."""

import re

import numpy as np
from numpy.typing import NDArray

from icdbench.codes.lists import gem, icd9_procedures, listed_stems
from icdbench.codes.parse import normalise, versions_of
from icdbench.codes.procedures import CPT, HCPCS, ICD9_PROCEDURE, is_procedure
from icdbench.datasets.code_cells import Written

Mask = NDArray[np.bool_]

LOST_ZEROS = (
    "an ICD-9 code seems to have lost its leading zeros, as happens in a spreadsheet (038.9 turns "
    "into 38.9, and 0389 into 389, another disease). Export the column again as text."
)
SAY_TYPES = (
    "add an icd_version column that says 'procedure' or 'diagnosis' in each row, with one code "
    "to a row"
)
PROCEDURE_OR_LOST_ZEROS = (
    "this is either an ICD-9 procedure, or a diagnosis that has lost its leading zeros in a "
    f"spreadsheet. If zeros were lost, export the column again as text. If not, {SAY_TYPES}."
)
UNDOTTED_PROCEDURES = (
    "this is no ICD-9 diagnosis, and has the form of a procedure (ICD-9 or CPT). Without dots, "
    "other procedures cannot be told from diagnoses (9604 is both). Export the diagnoses alone, "
    f"or write the ICD-9 codes with their dots, or {SAY_TYPES}."
)


def find_procedures(written: Written, typed: Mask) -> Mask:
    """Which codes are procedures. A table in which that cannot be told is refused.

    Parameters
    ----------
    written : Written
        The codes of a whole table.
    typed : ndarray of bool
        For each code, whether its row says that it is a diagnosis. Only a form that no diagnosis
        has overrules that.
    """
    found = written.where([is_procedure(spelling) for spelling in written.spellings])
    found |= _dotted_icd9(written, typed)
    found |= _undotted(written, typed, CPT) | _undotted(written, typed, HCPCS)
    _refuse_undotted(written, ~typed & ~found)
    return found


def lookalikes(written: Written) -> Mask:
    """Which codes could be a procedure that is written without a dot, or have a 1 for an I."""
    others_have_dots = any("." in spelling for spelling in written.spellings)

    def is_lookalike(spelling: str) -> bool:
        code = normalise(spelling)
        if code.startswith("1") and "I" + code[1:] in gem(10):
            return True
        if "." in spelling:
            return False
        is_numeric = bool(CPT.fullmatch(code)) or (len(code) == 4 and code in icd9_procedures())
        return others_have_dots and (is_numeric or bool(HCPCS.fullmatch(code)))

    return written.where([is_lookalike(spelling) for spelling in written.spellings])


def lost_zeros(written: Written) -> Mask:
    """Which codes show that leading zeros were lost."""
    numbers = [spelling for spelling in written.spellings if re.match(r"\d{3}", spelling)]
    if not numbers and any(versions_of(spelling) == (10,) for spelling in written.spellings):
        return np.zeros(len(written), dtype=bool)  # a table of ICD-10 has no zeros to lose
    zeros_survive = any(re.match(r"0\d\d", spelling) for spelling in numbers)
    short = _matching(written, re.compile(r"[1-9]\d?(\.\d{1,2})?"))
    if zeros_survive:
        return short
    return short | written.where([lacks_leading_zero(spelling) for spelling in written.spellings])


def lacks_leading_zero(code: str) -> bool:
    """Whether these digits are no ICD-9 code or stem, but are one with zeros before them."""
    if not code.isdigit() or code in listed_stems(9):
        return False
    return "0" + code in gem(9) or "00" + code in gem(9)


def _matching(written: Written, form: re.Pattern[str]) -> Mask:
    return written.where([bool(form.fullmatch(text.upper())) for text in written.spellings])


def _dotted_icd9(written: Written, typed: Mask) -> Mask:
    """96.04 is a procedure, but 38.12 may be one, or be 038.12 without its zero."""
    shaped = _matching(written, ICD9_PROCEDURE) & ~typed
    if not shaped.any():
        return shaped
    codes = [normalise(spelling) for spelling in written.spellings]
    listed = written.where([code in icd9_procedures() for code in codes])
    as_numbers = [spelling.removesuffix(".0") for spelling in written.spellings]  # 042 as 42.0
    with_zero = written.where(["0" + normalise(text) in listed_stems(9) for text in as_numbers])
    has_zero = written.where([code.startswith("0") for code in codes])
    in_full = written.where([len(code) == 4 for code in codes])

    sure = shaped & (has_zero | written.titled | (~with_zero & (listed | in_full)))
    # A spreadsheet strips a cell of one code, and leaves a list alone.
    intact = np.where(written.alone, (has_zero & written.alone).any(), has_zero.any())
    found = sure | (shaped & intact) | (shaped & listed & ~written.alone & sure.any())
    if not (shaped & ~found & ~listed).any():  # else zeros were surely lost, which is said later
        written.refuse(shaped & ~found, PROCEDURE_OR_LOST_ZEROS)
    return found


def _undotted(written: Written, typed: Mask, form: re.Pattern[str]) -> Mask:
    """Codes such as 99213 or G0008, in a table whose diagnoses are not written like that."""
    shaped = _matching(written, form) & ~typed
    none = np.zeros(len(written), dtype=bool)
    if not shaped.any():
        return none
    spellings = [spelling.upper() for spelling in written.spellings]
    others = [text for text in spellings if not (CPT.fullmatch(text) or HCPCS.fullmatch(text))]
    diagnoses = [text for text in others if versions_of(text) and not is_procedure(text)]
    undotted = [text for text in diagnoses if "." not in text and len(normalise(text)) > 3]
    if form is CPT:
        written_otherwise = diagnoses and not any(text.isdigit() for text in undotted)
    else:
        written_otherwise = any("." in text for text in diagnoses) and not undotted
    if not written_otherwise:
        return none
    candidates = [text for text in spellings if form.fullmatch(text)]
    listed = listed_stems(9) if form is CPT else listed_stems(9) | listed_stems(10)
    unlisted = [text for text in candidates if text not in listed]
    return shaped if 2 * len(unlisted) >= len(candidates) else none


def _refuse_undotted(written: Written, open_to_doubt: Mask) -> None:
    def is_suspect(spelling: str) -> bool:
        if not spelling.isdigit() or spelling in listed_stems(9):
            return False
        return bool(CPT.fullmatch(spelling)) or spelling in icd9_procedures()

    suspect = open_to_doubt & written.where([is_suspect(text) for text in written.spellings])
    if suspect.any():
        stripped = lost_zeros(written) & open_to_doubt
        written.refuse(suspect & ~stripped, UNDOTTED_PROCEDURES)
        if not (stripped & ~suspect).any():
            written.refuse(suspect, PROCEDURE_OR_LOST_ZEROS)
