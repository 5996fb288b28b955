"""From columns of codes, as people write them, to normalised diagnoses and their versions."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from icdbench.codes.lists import gem, listed_stems
from icdbench.codes.parse import is_padded, normalise, versions_of
from icdbench.datasets.cells import MISSING
from icdbench.datasets.code_cells import Written, written_codes, written_labels
from icdbench.datasets.procedure_codes import procedure_codes, with_procedures
from icdbench.datasets.procedures import LOST_ZEROS, Mask, find_procedures, lookalikes, lost_zeros
from icdbench.datasets.tables import Sheet

SYSTEMS = {"icd9": 9, "icd10": 10}
AS_GIVEN = "--set data.code_system=none --set labels.scheme=as-given"
ONLY_PROCEDURES = (
    "every code is a procedure (ICD-9, ICD-10-PCS or CPT), and none a diagnosis. Name the column "
    f"of diagnoses with --set data.columns.codes=HEADER, or use {AS_GIVEN}."
)

# What a cell of icd_version may say, once its spaces and punctuation are gone.
_ICD_VERSION = r"(?:icd)?(?:cm)?(?:0?(?P<version>9|10))?(?:cm|am|ca|gm|who)?"
_DIAGNOSIS = r"diagnos[ie]s|diag|dx|d"
_PROCEDURE = r"procedures?|proc|pcs|px|pr|p|sg|vol(?:ume)?3|cpt4?|hcpcs|cpthcpcs|opcs4?"
_CODE_TYPE = re.compile(
    rf"{_ICD_VERSION}(?:(?P<diagnosis>{_DIAGNOSIS})|(?P<procedure>{_PROCEDURE}))?(?:codes?)?"
)


def read_codes(
    sheet: Sheet,
    column: str | Sequence[str],
    code_system: str,
    *,
    skip_malformed: bool = False,
    keep_procedures: bool = False,
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Read the diagnoses of each row of a sheet.

    Parameters
    ----------
    sheet : Sheet
        Its column ``icd_version``, if it has one, gives each row's ICD version or type of code.
    column : str or sequence of str
        The column or columns that hold codes.
    code_system : {"auto", "icd9", "icd10", "none"}
        The system of the rows that do not say. ``none`` takes any labels, as version 0.
    skip_malformed : bool
        For a published table of diagnoses, which nobody can mend: count a malformed code instead
        of refusing it, and look for no titles or procedures.
    keep_procedures : bool
        Return the procedures that stand among the diagnoses, instead of leaving them out.

    Returns
    -------
    codes : DataFrame
        ``row``, ``code``, ``version`` and, if any procedure is kept, ``procedure``.
    counts : dict of str to int
        How many codes were left out or reinterpreted, for each reason that occurred.
    """
    columns = [column] if isinstance(column, str) else list(column)
    if code_system == "none":
        written = written_labels(sheet, columns)
        labels = [unicodedata.normalize("NFC", label) for label in written.spellings]
        return _frame(written, labels, np.zeros(len(written), dtype=int)), {}

    written = written_codes(sheet, columns, titles=not skip_malformed)
    stated, diagnosis_rows, procedure_rows = _stated_types(sheet)
    stated = np.where(stated == 0, SYSTEMS.get(code_system, 0), stated)
    is_procedure = np.zeros(len(written), dtype=bool)
    if not skip_malformed:
        is_procedure = _find_procedures(written, diagnosis_rows, procedure_rows)
    if len(written) and is_procedure.all() and not keep_procedures:
        raise written.error(0, ONLY_PROCEDURES)
    procedures, written = written.only(is_procedure), written.only(~is_procedure)
    version = stated[written.row]

    stripped = lost_zeros(written) & (version != 10)
    # Stripping touches one code in 25. In a published table, an odd few have another cause.
    if not skip_malformed or stripped.sum() * 1000 >= len(written):
        written.refuse(stripped, LOST_ZEROS)
    version, valid, by_form = _versions(written, version, skip_malformed)

    counts = {
        "procedure_codes_left_out": 0 if keep_procedures else len(procedures),
        "malformed_codes": (~valid).sum(),
        "codes_read_from_cells_with_titles": written.titled.sum(),
        "codes_with_padding_removed": written.where(list(map(is_padded, written.spellings))).sum(),
        "icd9_codes_among_icd10": (by_form & (version == 9)).sum(),
    }
    written = written.only(valid)
    codes = [normalise(spelling) for spelling in written.spellings]
    occurred = {reason: int(count) for reason, count in counts.items() if count}
    found = _frame(written, codes, version[valid])
    if keep_procedures and len(procedures):
        usual = SYSTEMS.get(code_system_beside(found, code_system), 0)
        versions = np.where(stated == 0, usual, stated)[procedures.row]
        found = with_procedures(found, procedure_codes(procedures, versions, published=False))
    return found, occurred


def code_system_beside(diagnoses: pd.DataFrame, code_system: str) -> str:
    """The system of procedures that go with `diagnoses`: theirs, unless `code_system` says."""
    if code_system == "auto" and len(diagnoses) and (diagnoses["version"] == 10).all():
        return "icd10"
    return code_system


def read_procedures(
    sheet: Sheet, column: str | Sequence[str], code_system: str, *, published: bool
) -> pd.DataFrame:
    """Read columns that hold procedures alone.

    Parameters
    ----------
    sheet, column, code_system
        As for `read_codes`.
    published : bool
        Whether the table is one that nobody can mend, and has no titles.
    """
    columns = [column] if isinstance(column, str) else list(column)
    written = written_codes(sheet, columns, titles=not published)
    stated = _stated_types(sheet)[0][written.row]
    stated = np.where(stated == 0, SYSTEMS.get(code_system, 0), stated)
    return procedure_codes(written, stated, published)


def _frame(written: Written, codes: list[str], version: NDArray) -> pd.DataFrame:
    names, number = np.unique(np.array(codes, dtype=object), return_inverse=True)
    code = pd.Categorical.from_codes(number[written.spelling], pd.Index(names, dtype="str"))
    return pd.DataFrame({"row": written.row, "code": code, "version": version}, copy=False)


def _stated_types(sheet: Sheet) -> tuple[NDArray[np.int64], Mask, Mask]:
    """What each row says of its codes: their version or 0, that they are diagnoses, procedures."""
    which, cells = pd.factorize(sheet["icd_version"])
    types = []
    for number, cell in enumerate(cells.tolist()):
        said = "" if cell.lower() in MISSING else re.sub(r"[.,]0+$|[\s_/()-]", "", cell.lower())
        found = _CODE_TYPE.fullmatch(said)
        if found is None:
            problem = "not an ICD version or a type of code. Write 9, 10, diagnosis or procedure."
            raise sheet.error(int((which == number).argmax()), "icd_version", problem)
        types.append(found)
    version = np.array([int(found["version"] or 0) for found in types], dtype=np.int64)
    diagnosis = np.array([bool(found["diagnosis"]) for found in types], dtype=bool)
    procedure = np.array([bool(found["procedure"]) for found in types], dtype=bool)
    return version[which], diagnosis[which], procedure[which]


def _find_procedures(written: Written, diagnosis_rows: Mask, procedure_rows: Mask) -> Mask:
    found = procedure_rows[written.row]
    rest = written.only(~found)
    # Where procedures are marked, a row that is not marked holds diagnoses.
    typed = diagnosis_rows[rest.row] | procedure_rows.any()
    found[~found] = find_procedures(rest, typed)
    return found


def _versions(
    written: Written, stated: NDArray, skip_malformed: bool
) -> tuple[NDArray, Mask, Mask]:
    """Each code's version, whether it is valid in it, and whether a mix was settled by form."""
    possible = [versions_of(spelling) for spelling in written.spellings]
    can_be_9 = written.where([9 in versions for versions in possible])
    can_be_10 = written.where([10 in versions for versions in possible])
    if not skip_malformed:
        written.refuse(
            ~can_be_9 & ~can_be_10,
            "not an ICD-9 or ICD-10 diagnosis code. Correct it; or, for labels of another kind, "
            f"use {AS_GIVEN}.",
        )
    unstated = stated == 0
    by_form = np.zeros(len(written), dtype=bool)
    if not unstated.any():
        version = stated
    elif can_be_9.all() and can_be_10.all():
        raise written.error(
            int(unstated.argmax()),
            "the codes could be ICD-9 or ICD-10, with different meanings. Say which with "
            "--set data.code_system=icd9 (or icd10), or add an icd_version column.",
        )
    elif can_be_9.all() or can_be_10.all():
        version = np.where(unstated, 9 if can_be_9.all() else 10, stated)
    else:
        version, by_form = _mixed_versions(written, stated, can_be_9, can_be_10), unstated

    valid = np.where(version == 9, can_be_9, can_be_10)
    if not skip_malformed:
        for number in (9, 10):
            written.refuse(
                ~valid & (version == number),
                f"not an ICD-{number} code, as data.code_system or the row's icd_version says. "
                "Correct the code. If the table mixes the versions, leave out data.code_system, "
                "and leave icd_version empty in rows that hold both.",
            )
    return version, valid, by_form


def _mixed_versions(written: Written, stated: NDArray, can_be_9: Mask, can_be_10: Mask) -> NDArray:
    """Each code's own version. Only some V and E codes have the form of both."""
    version = np.where(stated == 0, np.select([~can_be_10, ~can_be_9], [9, 10], 0), stated)
    codes = [normalise(spelling) for spelling in written.spellings]

    def settle(suggests_9: Mask, suggests_10: Mask) -> None:
        version[(version == 0) & suggests_9 & ~suggests_10] = 9
        version[(version == 0) & suggests_10 & ~suggests_9] = 10

    def in_row(number: int) -> Mask:
        return np.isin(written.row, written.row[version == number])

    def among(listed: frozenset[str] | dict[str, set[str]]) -> Mask:
        return written.where([code in listed for code in codes])

    # One sure code of each version shows a mix. Without it, the odd codes are likelier errors.
    sure = ~lookalikes(written) | (stated != 0)
    for number in (9, 10):
        own = version == number
        if not (own & sure & among(listed_stems(number))).any():
            written.refuse(
                own & (stated == 0),
                f"this has the form of ICD-{number}, unlike the table's other codes, and may be a "
                "procedure or mistyped (150.9 for I50.9). Correct it; or give it a row of its own "
                f"that says {number} or procedure in an icd_version column.",
            )
    settle(among(listed_stems(9)), among(listed_stems(10)))
    settle(in_row(9), in_row(10))
    settle(among(gem(9)), among(gem(10)))  # a complete code, rather than the start of one
    written.refuse(
        version == 0,
        "the table mixes ICD-9 and ICD-10, and this code has a meaning in both. Give it a row of "
        "its own that says 9 or 10 in an icd_version column; other rows may leave that empty.",
    )
    return version
