"""Rows that a report adds to a table of notes: one of units below the header, and totals."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.columns import BETWEEN_OTHERS, OTHERS, PART, ROW

LONGEST_LABEL = 40  # bytes. A longer text is a note
_TOTAL = (
    r"(?:(?:grand|sub)[ -]?)?(?:total(?:s|es)?|sum|summe|count)(?: (?:rows|records|notes))?"
    r"[ :=]*[\d,.]*|\(?[\d,]+ (?:rows?|records?)(?: affected| selected)?[.)]?"
)
_UNIT = re.compile(
    r"-+|#|%|[(\[][\w /%:.-]{1,20}[)\]]|(?:free )?text|str(?:ing)?|n?(?:var)?char\d?(?:\(\w+\))?"
    r"|id|int(?:eger)?|number|numeric|date(?:time)?|years?|yrs?|days?|kg|cm|codes?"
    r"|icd[ -]?(?:9|10)?(?:[ -]?cm)?|[ymd]{1,4}(?:[-/.][ymd]{1,4}){2}(?: hh:mm(?::ss)?)?"
)


def find_extra_rows(batch: pa.Table, is_first: bool) -> dict[int, str]:
    """What each row is that holds no note, by its place in a `batch` that has a column ``text``.

    Units can only stand at the top of a file, in the batch that `is_first`.
    """
    names = [name for name in batch.column_names if name not in (ROW, PART)]
    places = np.flatnonzero(pc.binary_length(batch["text"]).to_numpy() <= LONGEST_LABEL)
    if not len(places):
        return {}
    short = batch.select(names).take(places)
    says_total = np.zeros(len(short), dtype=bool)
    for name in names:
        pattern = rf"(?i)(?:^|{BETWEEN_OTHERS})\s*(?:{_TOTAL})\s*(?:$|{BETWEEN_OTHERS})"
        says_total |= pc.match_substring_regex(short[name], pattern).to_numpy()

    found = {}
    for row, place in zip(short.filter(says_total).to_pylist(), places[says_total], strict=True):
        if _is_total(row):
            found[int(place)] = "totals"
    if is_first and places[0] == 0 and _is_units(short.slice(0, 1).to_pylist()[0]):
        found[0] = "units"
    return found


def _cells(row: dict[str, str | bytes]) -> list[str]:
    """Those that are not empty, in lower case."""
    cells = [cell for name, cell in row.items() if isinstance(cell, str) and name != OTHERS]
    others = row.get(OTHERS, b"")
    assert isinstance(others, bytes)
    cells += others.decode(errors="replace").split(BETWEEN_OTHERS)
    return [cell.strip().lower() for cell in cells if cell.strip()]


def _is_total(row: dict[str, str | bytes]) -> bool:
    """Whether the row has the word, and otherwise only numbers."""
    cells = _cells(row)
    words = [cell for cell in cells if re.search(r"[^\W\d_]", cell)]
    follows_an_id = words == [row["text"].strip().lower()] and words[0] != cells[0]
    return all(re.fullmatch(_TOTAL, word) for word in words) and not follows_an_id


def _is_units(row: dict[str, str | bytes]) -> bool:
    cells = _cells(row)
    is_text_alone = cells == [row["text"].strip().lower()]  # such as the note "(illegible)"
    return bool(cells) and not is_text_alone and all(map(_UNIT.fullmatch, cells))
