"""The spans of notes that coders marked as the evidence for codes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.codes.parse import normalise
from icdbench.datasets import cells
from icdbench.datasets.columns import Columns
from icdbench.datasets.file_names import Files
from icdbench.datasets.settings import DataSettings
from icdbench.datasets.source import positions
from icdbench.datasets.table_files import parts_of
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError

_OFFSET = r"\d{1,9}(?:\.0)?"  # pandas writes 17.0 throughout a column that has had a gap


def read_span_table(files: Files, data: DataSettings) -> Sheet:
    """A folder's spans.*, whose note ids may have the header that they have in the notes."""
    columns = Columns.named(["note_id", "code", "start", "end"], ["mention"])
    columns.spellings["note_id"] += (data.header("note_id"),)
    columns.spellings["code"] += (*data.code_headers, "codes")
    return read_sheet(parts_of("spans", files), columns, data.encoding)


def place_spans(
    sheet: Sheet, notes: pd.DataFrame, text: pa.ChunkedArray, codes: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The spans of a `sheet` as `NoteSet.spans`, and the counts of those that have no place.

    `notes`, `text` and `codes` are as in that note set.
    """
    ids = cells.ids(sheet, "note_id")
    sheet.refuse(ids == "", "note_id", "a span needs the id of its note.")
    sheet.refuse(sheet["code"] == "", "code", "a span needs the code that it supports.")
    repeated = notes["note_id"][notes["note_id"].duplicated()]
    sheet.refuse(ids.isin(repeated), "note_id", "several notes have this id. Give each its own.")
    note = positions(ids, notes["note_id"])
    if len(sheet) and (note < 0).all():
        raise InputError(
            f"No note_id in {sheet.path.name} is that of a note. Give the notes a note_id column "
            "with the same ids, or move the file away."
        )
    start, end = (_offsets(sheet, name) for name in ("start", "end"))
    sheet.refuse(
        end < start, "end", "the span ends before it starts. Give its end, not its length."
    )
    lengths = pc.utf8_length(text).to_numpy()
    sheet.refuse(
        (note >= 0) & (end > lengths[note]),
        "end",
        "the span ends after its note does. Count characters from 0, and not bytes.",
    )
    mention = sheet["mention"].mask(
        sheet["mention"] == "", "#" + pd.Series(range(len(sheet))).astype("str")
    )
    document = np.where(note >= 0, notes["document"].to_numpy()[note], -1)
    spans = pd.DataFrame(
        {"note": note, "start": start, "end": end, "mention": pd.factorize(mention)[0]}
    )
    spans = spans.assign(document=document, spelling=_spellings(sheet["code"]))[document >= 0]

    # A span takes its code's version and kind from the record.
    recorded = codes.assign(spelling=_spellings(codes["code"]))
    placed = spans.reset_index().merge(recorded, on=["document", "spelling"])
    counts = {
        "spans_without_notes": int((document < 0).sum()),
        "spans_of_codes_not_recorded": len(spans) - placed["index"].nunique(),
    }
    return placed.drop(columns=["index", "document", "spelling"]), counts


def _offsets(sheet: Sheet, name: str) -> np.ndarray:
    problem = "not an offset. Write a whole number of characters, counted from 0."
    sheet.refuse(~sheet[name].str.fullmatch(_OFFSET), name, problem)
    return sheet[name].astype(float).to_numpy(np.int64)


def _spellings(codes: pd.Series) -> np.ndarray:
    which, distinct = pd.factorize(codes)
    return np.array([normalise(code) for code in distinct], object)[which]
