"""Splitting cells into the codes that they list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from icdbench.codes.parse import DASHES, MARKS, versions_of
from icdbench.codes.procedures import is_procedure
from icdbench.codes.titled import UnclearError, codes_among_titles
from icdbench.datasets.cells import MISSING
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

# Brackets and quotes part codes too, which reads ['I10', 'I50.9'], {I10,I509} and ="0389".
BETWEEN_CODES = rf"""[\s\pZ;,|\[\]{{}}()'"={MARKS}]+"""
BETWEEN_LABELS = r"""^\[\s*['"]?|['"]?\s*\]$|['"]\s*,\s*['"]|[;,|\n]"""
# A title that is itself shaped like a code shows only by what sets it off: E53.8 (B12).
SETS_OFF_TITLE = rf"\w\s*(?:\(|[{DASHES}]\s+\w)"
UNCLEAR = (
    "a code stands within a title, or two codes form a range, so it is unclear which were "
    "recorded. List every recorded code on its own, with a semicolon before the next."
)


@dataclass(frozen=True)
class Written:
    """Every code written in some columns of a sheet. The arrays have an item for each.

    Attributes
    ----------
    spellings
        The distinct spellings, into which `spelling` points.
    row, column
        Where the code is: a row of `sheet`, and a place in `columns`.
    alone
        Whether its cell holds nothing else, so that a spreadsheet may have read it as a number.
    titled
        Whether its cell holds titles.
    """

    sheet: Sheet
    columns: Sequence[str]
    spellings: list[str]
    spelling: NDArray[np.intp]
    row: NDArray[np.intp]
    column: NDArray[np.intp]
    alone: NDArray[np.bool_]
    titled: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.row)

    def where(self, holds: ArrayLike) -> NDArray[np.bool_]:
        """Spread a truth value for each of `spellings` over the codes."""
        holds = np.asarray(holds, dtype=bool)
        return holds[self.spelling] if holds.any() else np.zeros(len(self), dtype=bool)

    def only(self, keep: NDArray[np.bool_]) -> "Written":
        """The codes where `keep` holds."""
        if keep.all():
            return self
        spelling, used = pd.factorize(self.spelling[keep])
        return replace(
            self,
            spellings=[self.spellings[number] for number in used],
            spelling=spelling,
            row=self.row[keep],
            column=self.column[keep],
            alone=self.alone[keep],
            titled=self.titled[keep],
        )

    def error(self, place: int, problem: str) -> InputError:
        """An error that points at the cell of one code."""
        return self.sheet.error(int(self.row[place]), self.columns[self.column[place]], problem)

    def refuse(self, bad: NDArray[np.bool_], problem: str) -> None:
        """Raise an error for the first cell with a code where `bad` holds, if there is one."""
        if bad.any():
            column = self.column[bad.argmax()]
            rows = self.row[bad & (self.column == column)]
            bad_rows = np.bincount(rows, minlength=len(self.sheet))
            self.sheet.refuse(bad_rows, self.columns[column], problem)


def written_labels(sheet: Sheet, columns: Sequence[str]) -> Written:
    """The labels in `columns` of `sheet`, which keep their case and spaces."""
    cell, distinct = _distinct_cells(sheet, columns)
    parts = _split(distinct, BETWEEN_LABELS)
    return _written(sheet, columns, cell, parts[parts["spelling"] != ""])


def written_codes(sheet: Sheet, columns: Sequence[str], titles: bool) -> Written:
    """The codes in `columns` of `sheet`. With `titles`, a cell may hold their titles too."""
    cell, distinct = _distinct_cells(sheet, columns)
    distinct = _without_decimal_commas(distinct)
    parts = _split(distinct, BETWEEN_CODES)
    spellings = parts["spelling"].cat.categories
    parts = parts[~parts["spelling"].isin(spellings[spellings.str.lower().isin(MISSING)])]
    if not titles:
        return _written(sheet, columns, cell, parts)

    words = [spelling for spelling in spellings.tolist() if not _is_bare(spelling)]
    wordy = np.array(pc.match_substring_regex(pa.array(distinct, TEXT), SETS_OFF_TITLE), dtype=bool)
    wordy[parts.loc[parts["spelling"].isin(words), "cell"]] = True
    if not wordy.any():
        return _written(sheet, columns, cell, parts)

    found = []
    for number, text in zip(np.flatnonzero(wordy), distinct[wordy].tolist(), strict=True):
        try:
            codes, titled = codes_among_titles(text)
        except UnclearError:
            row, column = divmod(int((cell == number).argmax()), len(columns))
            raise sheet.error(row, columns[column], UNCLEAR) from None
        found += [(number, code, titled) for code in codes if code.lower() not in MISSING]
    among_titles = pd.DataFrame(found, columns=parts.columns).astype({"cell": int, "titled": bool})
    return _written(sheet, columns, cell, pd.concat([parts[~wordy[parts["cell"]]], among_titles]))


def _without_decimal_commas(cells: pd.Index) -> pd.Index:
    """A spreadsheet in Spanish or German saves 427.31 as 427,31."""
    with_comma = cells[cells.str.contains(",", regex=False)]
    if with_comma.empty or not with_comma.str.fullmatch(r"[A-Z]?[0-9]{2,3},[0-9]{1,2}").all():
        return cells
    return cells.str.replace(",", ".", regex=False)


def _is_bare(spelling: str) -> bool:
    """Whether this is a code or a number, and so no sign of a title."""
    is_number = spelling.replace(".", "", 1).isdigit() and not spelling.endswith(".")
    return is_number or bool(versions_of(spelling)) or is_procedure(spelling)


def _distinct_cells(sheet: Sheet, columns: Sequence[str]) -> tuple[NDArray[np.intp], pd.Index]:
    """Each cell's number among the distinct ones, row by row; and those."""
    cell, distinct = pd.factorize(pd.concat([sheet[column] for column in columns]))
    return cell.reshape(len(columns), len(sheet)).T.ravel(), distinct


def _split(cells: pd.Index, between: str) -> pd.DataFrame:
    lists = pc.split_pattern_regex(pa.array(cells, TEXT), between)
    part, spellings = pd.factorize(pd.Series(pc.list_flatten(lists), dtype="str").str.strip())
    return pd.DataFrame(
        {
            "cell": pc.list_parent_indices(lists).to_numpy(),
            "spelling": pd.Categorical.from_codes(part, spellings),
            "titled": False,
        }
    )


def _written(sheet: Sheet, columns: Sequence[str], cell: NDArray, parts: pd.DataFrame) -> Written:
    """Give every cell the `parts` of its distinct cell."""
    order = np.argsort(parts["cell"].to_numpy(), kind="stable")
    spelling, spellings = pd.factorize(parts["spelling"])
    sizes = np.bincount(parts["cell"], minlength=cell.max(initial=-1) + 1)
    starts, size = np.cumsum(sizes) - sizes, sizes[cell]
    place = np.repeat(np.arange(len(cell)), size)
    # A cell's codes are consecutive here, as they are in `order`, so one shift serves them all.
    shift = starts[cell] - (np.cumsum(size) - size)
    part = order[np.arange(len(place)) + shift[place]]
    row = place // len(columns)
    column = place - row * len(columns)
    titled = parts["titled"].to_numpy()[part]
    alone = (size[place] == 1) & ~titled
    return Written(sheet, columns, spellings.tolist(), spelling[part], row, column, alone, titled)
