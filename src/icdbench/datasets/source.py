"""What a reader hands to the cohort filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icdbench.datasets.columns import Columns
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.datasets.tables import Sheet, read_batches
from icdbench.datasets.texts import byte_lengths

OLDEST = 90  # stands for any age over 89


@dataclass
class Source:
    """A source's notes, encounters and codes, before the cohort's filters.

    Attributes
    ----------
    text
        The notes in chunks, one note per row of `notes`.
    notes
        ``note_id``, ``patient_id``, ``group``, ``split``; ``encounter``, a row of `encounters` or
        -1; ``order``, lower for older notes; ``error``, true for a note flagged as wrong.
    encounters
        ``encounter_id``, ``patient_id``, ``age``, ``sex``, ``ethnicity``; ``order``, as above.
    codes
        ``encounter``, ``code``, ``version``.
    funnel
        The steps taken while reading.
    has_encounters
        False where each note stands for its own encounter.
    """

    text: list[pa.Array]
    notes: pd.DataFrame
    encounters: pd.DataFrame
    codes: pd.DataFrame
    funnel: list[dict[str, Any]]
    counts: dict[str, int] = field(default_factory=dict)
    has_encounters: bool = True


def funnel_step(step: str, description: str, notes: int, patients: int) -> dict[str, Any]:
    return {"step": step, "description": description, "notes": notes, "patients": patients}


def no_codes() -> pd.DataFrame:
    empty = pd.DataFrame(columns=["encounter", "code", "version"])
    return empty.astype({"encounter": int, "code": "str", "version": int})


def ranks(*keys: pd.Series) -> NDArray[np.intp]:
    """Each row's place when sorted by `keys`. Missing values come last; ties keep their order."""
    table = pa.table({str(number): pa.array(key) for number, key in enumerate(keys)})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    return np.argsort(order.to_numpy())


def positions(keys: pd.Series, among: pd.Series) -> NDArray[np.intp]:
    """Where each of `keys` first occurs in `among`; -1 where it does not, or is empty."""
    found = pc.index_in(pa.array(keys, TEXT), value_set=pa.array(among, TEXT)).fill_null(-1)
    return np.where(keys == "", -1, found.to_numpy()).astype(np.intp)


class Selection(NamedTuple):
    """A filter that runs while notes stream past, so that the others are never held."""

    step: str
    description: str
    keeps: Callable[[pa.Table], pa.ChunkedArray]


def in_category(category: str) -> Selection:
    def keeps(batch: pa.Table) -> pa.ChunkedArray:
        if "category" not in batch.column_names:
            return pa.repeat(True, len(batch))
        return pc.equal(pc.utf8_lower(batch["category"]), category.strip().lower())

    return Selection("category", f"Category '{category}'", keeps)


def stream_notes(
    path: Path, columns: Columns, encoding: str, patient: str, selections: Sequence[Selection]
) -> tuple[Sheet, list[pa.Array], list[dict[str, Any]]]:
    """Read a file of notes: its other columns, its text, and the funnel so far."""
    steps = [("all", "All notes"), *((s.step, s.description) for s in selections)]
    notes = [0] * len(steps)
    patients: list[list[pa.Array]] = [[] for _ in steps]
    kept, text = [], []
    for batch in read_batches(path, columns, encoding):
        for number, selection in enumerate([None, *selections]):
            if selection is not None:
                batch = batch.filter(selection.keeps(batch))
            notes[number] += len(batch)
            if patient in batch.column_names:
                patients[number].append(pc.unique(batch[patient]))
        text += batch["text"].chunks
        kept.append(batch.drop_columns("text"))

    sheet = Sheet.of(path, columns, kept)
    sheet.refuse(
        byte_lengths(text) > MAX_NOTE_BYTES,
        "text",
        f"the note is over the limit of {MAX_NOTE_BYTES:,} bytes. Split it into several rows.",
    )
    funnel = [
        funnel_step(*step, count, _distinct(ids) if patient in sheet else count)
        for step, count, ids in zip(steps, notes, patients, strict=True)
    ]
    return sheet, text, funnel


def _distinct(ids: list[pa.Array]) -> int:
    lengths = pc.binary_length(pc.unique(pa.chunked_array(ids, TEXT)))
    return int(np.count_nonzero(lengths))
