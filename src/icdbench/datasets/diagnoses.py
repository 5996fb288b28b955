"""From a column of codes, as people write them, to normalised codes and their versions."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icdbench.codes.mapping import lacks_leading_zero
from icdbench.codes.parse import normalise, versions_of
from icdbench.datasets.cells import MISSING, translate
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.tables import Sheet

SYSTEMS = {"icd9": 9, "icd10": 10}
# Brackets and quotes part codes too, which reads ['I10', 'I50.9'], {I10,I509} and ="0389".
BETWEEN_CODES = r"""[\s\pZ;,|\[\]{}()'"=]+"""
BETWEEN_LABELS = r"""^\[\s*['"]?|['"]?\s*\]$|['"]\s*,\s*['"]|[;,|\n]"""
LOST_ZEROS = (
    "an ICD-9 code seems to have lost its leading zeros, as happens in a spreadsheet (038.9 turns "
    "into 38.9, and 0389 into 389, another disease). Export the column again as text."
)


def read_codes(
    sheet: Sheet, column: str, code_system: str, *, skip_malformed: bool = False
) -> tuple[pd.DataFrame, int]:
    """The codes of each row (``row``, ``code``, ``version``), and how many were malformed.

    A malformed code is an error, unless `skip_malformed`: nobody can mend a published source.
    """
    if code_system == "none":
        rows, which, labels = _split(sheet[column], BETWEEN_LABELS, frozenset([""]))
        labels = [unicodedata.normalize("NFC", label) for label in labels]
        return _frame(rows, labels, which, np.zeros(len(rows), dtype=int)), 0

    rows, which, spellings = _split(sheet[column], BETWEEN_CODES, MISSING)
    possible = [versions_of(spelling) for spelling in spellings]
    can_be = {v: np.array([v in p for p in possible], dtype=bool)[which] for v in (9, 10)}
    version = _stated_versions(sheet, code_system)[rows]

    def refuse(bad: NDArray[np.bool_], problem: str) -> None:
        sheet.refuse(np.bincount(rows[bad], minlength=len(sheet)), column, problem)

    stripped = _stripped(spellings)[which] & (version != 10)
    if skip_malformed and stripped.sum() * 1000 < len(rows):
        stripped[:] = False  # stripping touches one code in 25; an odd few have another cause
    refuse(stripped, LOST_ZEROS)
    if not skip_malformed:
        refuse(
            ~(can_be[9] | can_be[10]),
            "not an ICD-9 or ICD-10 diagnosis code. Correct it; or, for labels of another kind, "
            "use --set data.code_system=none --set labels.scheme=as-given.",
        )
    unstated = version == 0
    if unstated.any():
        version[unstated] = _only_version(sheet, column, rows, unstated, can_be)

    valid = np.where(version == 9, can_be[9], can_be[10])
    for stated in () if skip_malformed else (9, 10):
        refuse(
            ~valid & (version == stated),
            f"not an ICD-{stated} code. Correct the code, or its version "
            "(data.code_system, or an icd_version column where a table mixes the two).",
        )
    codes = [normalise(spelling) for spelling in spellings]
    return _frame(rows[valid], codes, which[valid], version[valid]), int((~valid).sum())


def _frame(rows: NDArray, codes: list[str], which: NDArray, version: NDArray) -> pd.DataFrame:
    names, number = np.unique(np.array(codes, dtype=object), return_inverse=True)
    code = pd.Categorical.from_codes(number[which], pd.Index(names, dtype="str"))
    return pd.DataFrame({"row": rows, "code": code, "version": version})


def _split(
    cells: pd.Series, between: str, missing: frozenset[str]
) -> tuple[NDArray, NDArray, list[str]]:
    """For every code written: its row and its number among the distinct spellings; and those."""
    cell, distinct = pd.factorize(cells)
    parts = pc.split_pattern_regex(pa.array(distinct, TEXT), between)
    part, found = pd.factorize(pd.Series(pc.list_flatten(parts), dtype="str").str.strip())
    written = pd.DataFrame({"cell": pc.list_parent_indices(parts).to_numpy(), "part": part})
    present = ~found.str.lower().isin(missing)
    written = written[present[part]]
    pairs = pd.DataFrame({"row": np.arange(len(cell)), "cell": cell}).merge(written, on="cell")
    renumbered = np.cumsum(present) - 1
    return pairs["row"].to_numpy(), renumbered[pairs["part"]], found[present].tolist()


def _version(cell: str) -> int:
    if cell.lower() in MISSING:
        return 0
    found = re.fullmatch(r"(?:icd)?[ _-]?0?(9|10)(?:[.,]0+|[ _-]?cm)?", cell.lower())
    if found is None:
        raise ValueError
    return int(found[1])


def _stated_versions(sheet: Sheet, code_system: str) -> NDArray[np.int64]:
    """Each row's version by the file, or else by the setting, or else 0."""
    stated = translate(sheet, "icd_version", _version, "not an ICD version. Write 9 or 10.")
    return np.where(stated == 0, SYSTEMS.get(code_system, 0), stated).astype(np.int64)


def _stripped(spellings: list[str]) -> NDArray[np.bool_]:
    """Which spellings show that leading zeros were lost."""
    zeros_survive = any(re.match(r"0\d\d", spelling) for spelling in spellings)
    return np.array(
        [
            bool(re.fullmatch(r"[1-9]\d?(\.\d{1,2})?", spelling))
            or (not zeros_survive and lacks_leading_zero(spelling))
            for spelling in spellings
        ],
        dtype=bool,
    )


def _only_version(
    sheet: Sheet, column: str, rows: NDArray, unstated: NDArray, can_be: dict[int, NDArray]
) -> int:
    """The one version that all the codes can have. Anything less is the user's to settle."""
    fitting = [version for version in (9, 10) if can_be[version].all()]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise sheet.error(
            int(rows[unstated][0]),
            column,
            "the codes could be ICD-9 or ICD-10, with different meanings. Say which with "
            "--set data.code_system=icd9 (or icd10), or add an icd_version column.",
        )
    rarer = max((9, 10), key=lambda version: (~can_be[version]).sum())
    odd = can_be[rarer] & ~can_be[19 - rarer]
    raise sheet.error(
        int(rows[odd & unstated if (odd & unstated).any() else unstated][0]),
        column,
        "the table mixes ICD-9 and ICD-10 codes, and this row does not say which it has. "
        "Fill an icd_version column; data.code_system names one system for all other rows.",
    )
