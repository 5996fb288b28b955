"""Reading the codes that are known to be procedures."""

import re

import numpy as np
import pandas as pd

from icdbench.codes.lists import icd9_procedures, pcs_stems
from icdbench.codes.parse import MARKS
from icdbench.codes.procedures import PCS_OR_ITS_START, is_cpt_or_hcpcs
from icdbench.datasets.code_cells import Written

LOST_ZEROS = (
    "an ICD-9 procedure seems to have lost its leading zeros, as happens in a spreadsheet (0331 "
    "turns into 331, another procedure). Export the column again as text."
)
NO_PROCEDURE = (
    "not a procedure code. Correct it or empty the cell; or, to leave out all procedures, use "
    "--set cohort.codes=diagnoses."
)
_ICD9 = re.compile(r"\d\d\.?\d{0,2}", re.ASCII)
_SHORT_OF_A_ZERO = re.compile(r"\d(\.\d{1,2})?", re.ASCII)


def procedure_codes(written: Written, stated: np.ndarray, published: bool) -> pd.DataFrame:
    """Normalise procedures, and tell their systems.

    Parameters
    ----------
    written : Written
        Procedures alone.
    stated : ndarray of int
        For each, the ICD version of its row or table, or 0. It decides only what the form leaves
        open: 0210 is ICD-9's 02.10, and the start of an ICD-10-PCS code.
    published : bool
        Whether the table is one that nobody can mend, where an odd code is not refused.

    Returns
    -------
    DataFrame
        ``row``, ``code``, ``version`` (0 for CPT and other systems) and ``procedure``.
    """
    spellings = [spelling.upper().strip(MARKS) for spelling in written.spellings]
    codes = [spelling.replace(".", "") for spelling in spellings]
    as_icd9 = written.where([bool(_ICD9.fullmatch(spelling)) for spelling in spellings])
    as_pcs = written.where(list(map(_is_pcs, spellings)))
    starts_pcs = (stated == 10) & written.where([code in pcs_stems() for code in codes])
    as_icd9 &= ~(as_pcs & (starts_pcs | (published & (stated == 10))))
    version = np.select([as_icd9, as_pcs], [9, 10], 0)

    stripped = (version != 10) & written.where(list(map(_lacks_zeros, spellings)))
    if not published or stripped.sum() * 1000 >= len(written):
        written.refuse(stripped, LOST_ZEROS)
    if not published:
        is_word = written.where([not re.search(r"\d", spelling) for spelling in spellings])
        listed = written.where([code in pcs_stems() for code in codes])
        written.refuse(is_word & ~listed, NO_PROCEDURE)
    # Another system's code keeps its dot, as nothing could put it back.
    names = np.array([spellings, codes], dtype=object).reshape(2, len(codes))
    code = pd.array(names[(version > 0).astype(int), written.spelling], dtype="str")
    return pd.DataFrame({"row": written.row, "code": code, "version": version, "procedure": True})


def with_procedures(diagnoses: pd.DataFrame, procedures: pd.DataFrame) -> pd.DataFrame:
    """The tables of `diagnoses` and `procedures` as one, whose column ``procedure`` tells which."""
    if "procedure" not in diagnoses:
        diagnoses = diagnoses.assign(procedure=False)
    both = pd.concat([diagnoses.astype({"code": "str"}), procedures], ignore_index=True)
    return both.astype({"code": "category"})


def _is_pcs(spelling: str) -> bool:
    code = spelling.replace(".", "")
    if not PCS_OR_ITS_START.fullmatch(code):
        return False
    if len(code) == 7:
        return True
    # Of a shorter one, C12.3 is OPCS-4's, and 02100 or G0008 may be CPT's or HCPCS's.
    return code == spelling and (not is_cpt_or_hcpcs(code) or code in pcs_stems())


def _lacks_zeros(spelling: str) -> bool:
    if _SHORT_OF_A_ZERO.fullmatch(spelling):
        return True
    listed = icd9_procedures()
    if not spelling.isdigit() or spelling in listed:
        return False
    if len(spelling) == 3 and any(spelling + digit in listed for digit in "0123456789"):
        return False  # a code that was later subdivided
    return "0" + spelling in listed or "00" + spelling in listed
