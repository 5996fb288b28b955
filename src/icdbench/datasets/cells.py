"""Ids, ages, sexes and splits, as people write them."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.source import OLDEST
from icdbench.datasets.tables import Sheet

MISSING = frozenset(["", "-", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"])
UNKNOWN = MISSING | {"?", "u", "unk", "unknown", "unknown/not specified", "unable to obtain"}
SEXES = {"female": "F", "woman": "F", "male": "M", "man": "M"}
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def translate(sheet: Sheet, name: str, read: Callable[[str], Any], problem: str = "") -> pd.Series:
    """Interpret each distinct cell of a column once.

    Parameters
    ----------
    sheet, name
        The table and the column.
    read
        Gives a cell's value, or raises ValueError.
    problem
        The cause and the fix to report for such a cell.
    """
    which, cells = pd.factorize(sheet[name])
    values = []
    for number, cell in enumerate(cells.tolist()):
        try:
            values.append(read(cell))
        except ValueError:
            sheet.refuse(which == number, name, problem)
    return pd.Series(values).take(which).reset_index(drop=True)


def without_missing(cells: pd.Series) -> pd.Series:
    """The `cells` with NULL, NA and the like made empty."""
    missing = cells.str.lower().isin(MISSING)
    return cells.mask(missing, "") if missing.any() else cells


def substitute(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    """The `cells` with `replacement` for `pattern`. pandas loops in Python if that has groups."""
    replaced = pc.replace_substring_regex(pa.array(cells), pattern, replacement)
    return pd.Series(pd.array(replaced, dtype="str"), index=cells.index)


def ids(sheet: Sheet, name: str) -> pd.Series:
    """The ids in the column `name` of `sheet`; empty where there is none."""
    if name not in sheet:
        return sheet[name]
    cells = without_missing(sheet[name])
    if not cells.str.contains(r"[.,+]").any():
        return cells
    sheet.refuse(
        cells.str.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+"),
        name,
        "a spreadsheet has rounded this id to scientific notation, so different ids may now be "
        "equal. Export the column again as text.",
    )
    # pandas writes 17.0 throughout a column that has a gap, and 17 in the next file.
    return substitute(cells, r"^(\d+)\.0$", r"\1")


def _age(cell: str) -> float:
    if cell.lower() in UNKNOWN:
        return np.nan
    found = re.fullmatch(r"(>|>=|≥)? ?(\d{1,3}(?:[.,]\d+)?) ?(?:\+|y|yrs?|years?)?", cell.lower())
    if found is None:
        raise ValueError
    years = float(found[2].replace(",", ".")) // 1
    return min(years + 1 if found[1] == ">" else years, OLDEST)


def ages(sheet: Sheet, name: str) -> pd.Series:
    """The ages in the column `name` of `sheet`, in whole years up to 90; NaN where unknown."""
    return translate(sheet, name, _age, "not an age. Write years, or leave it empty.").astype(float)


def sexes(sheet: Sheet, name: str) -> pd.Series:
    """The sexes in the column `name` of `sheet`: F, M or as written; empty where unknown."""

    def read(cell: str) -> str:
        return "" if cell.lower() in UNKNOWN else SEXES.get(cell.lower(), cell.upper())

    return translate(sheet, name, read).astype("str")


def ethnicities(sheet: Sheet, name: str) -> pd.Series:
    """The broad ethnicities in the column `name` of `sheet`; empty where unknown."""

    def read(cell: str) -> str:
        broad = cell.split(" - ")[0]  # MIMIC subdivides: ASIAN - KOREAN
        return "" if cell.lower() in UNKNOWN else broad.title()

    return translate(sheet, name, read).astype("str")


def splits(sheet: Sheet, patients: pd.Series) -> pd.Series:
    """The split that `sheet` gives each note, which must keep the `patients` whole."""

    def read(cell: str) -> str:
        if cell and cell.lower() not in SPLITS:
            raise ValueError
        return SPLITS.get(cell.lower(), "")

    problem = "not a split. Write train, validation or test in every row, or remove the column."
    split = translate(sheet, "split", read, problem).astype("str")
    if (split == "").all():
        return split
    known = patients != ""
    sheet.refuse((split == "") & known, "split", problem)
    astray = known & (split != split.groupby(patients).transform("first"))
    if astray.any():
        count = patients[astray].nunique()
        raise sheet.error(
            int(astray.argmax()),
            "split",
            f"{count:,} {'patient is' if count == 1 else 'patients are'} on more than one side of "
            "the split, which would inflate the scores. Split by patient, or remove the column.",
        )
    return split
