"""Signs that a spreadsheet has cut a table short."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.columns import ROW
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.tables import Sheet
from icdbench.datasets.texts import byte_lengths
from icdbench.errors import InputError

CELL_CHARACTERS = 32_767
SHEET_ROWS = 1_048_576


def refuse_cut_notes(sheet: Sheet, text: list[pa.Array]) -> None:
    """Refuse a `sheet` in which the longest note of `text` has just the length of Excel's limit."""
    long = np.flatnonzero(byte_lengths(text) >= CELL_CHARACTERS)
    notes = pa.chunked_array(text, TEXT)
    lengths = np.zeros(len(notes), dtype=int)
    for row in long.tolist():
        lengths[row] = pc.utf8_length(notes[row]).as_py()
        if lengths[row] > CELL_CHARACTERS:
            return
    sheet.refuse(
        lengths == CELL_CHARACTERS,
        "text",
        f"the note has exactly {CELL_CHARACTERS:,} characters, which is where Excel cuts a cell. "
        "Export it again without a spreadsheet. To use it as it is, make it one character longer "
        "or shorter.",
    )


def refuse_cut_table(sheet: Sheet) -> None:
    """Refuse a `sheet` whose last row is the last that Excel has."""
    if len(sheet) and sheet.table[ROW][-1].as_py() == SHEET_ROWS:
        raise InputError(
            f"{sheet.parts().iloc[-1]} ends at row {SHEET_ROWS:,}, which is where Excel cuts a "
            "table. Export it again without a spreadsheet. If it is whole, save it as CSV with a "
            "blank line above the header."
        )
