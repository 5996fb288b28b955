"""What a reader hands to the cohort filters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icdbench.datasets.columns import POSITION, Columns
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.settings import MAX_NOTE_BYTES
from icdbench.datasets.tables import ENCODING_OPTION, Paths, Sheet, read_batches
from icdbench.datasets.texts import byte_lengths

OLDEST = 90  # stands for any age over 89
NO_ID = "\x1e"  # begins what stands in for an id that the source lacks. It is never shown as one


class Standing(NamedTuple):
    """The documents that a published task has in each split, and where a source departs from it.

    `departures` are sentences that may be shared.
    """

    listed: dict[str, int]
    departures: list[str]


@dataclass
class Source:
    """A source's notes, encounters and codes, before the cohort's filters.

    Attributes
    ----------
    text
        The notes in chunks, one note per row of `notes`.
    notes
        ``note_id``, ``patient_id``, ``group``, ``split``; ``encounter``, a row of `encounters` or
        -1; ``order``, lower for older notes; ``error``, true for a note flagged as wrong. Where
        the source has them, ``type`` and ``time``, by the local calendar.
    encounters
        ``encounter_id``, ``patient_id``, ``age``, ``sex``, ``ethnicity``; ``order``, as above.
    codes
        ``encounter``, ``code``, ``version`` and, where procedures are read, ``procedure``.
    funnel
        The steps taken while reading.
    counts
        What else was left out or is worth knowing. Each name, with spaces for its underscores,
        is shown to the user.
    has_encounters
        False where each note stands for its own encounter.
    reading
        Sentences on what was read and how it was joined, if the layout's usual ones will not do.
    passed_over
        The encounters that have a note which was not kept, as no published split lists them.
    standing
        Under published splits, how the source compares with the published task.
    spans
        Marked evidence: ``note_id``, ``code``, ``start``, ``end`` and perhaps ``mention``.
    """

    text: list[pa.Array]
    notes: pd.DataFrame
    encounters: pd.DataFrame
    codes: pd.DataFrame
    funnel: list[dict[str, Any]]
    counts: dict[str, int] = field(default_factory=dict)
    has_encounters: bool = True
    reading: str = ""
    passed_over: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    standing: Standing | None = None
    spans: Sheet | None = None


def funnel_step(step: str, description: str, notes: int, patients: int) -> dict[str, Any]:
    """The record of a `step`: its `description`, and the `notes` and `patients` that it leaves."""
    return {"step": step, "description": description, "notes": notes, "patients": patients}


def no_codes() -> pd.DataFrame:
    """The `Source.codes` of notes that have none."""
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
    """Keep the notes of `category`, or all of them if the table has no categories."""

    def keeps(batch: pa.Table) -> pa.ChunkedArray:
        if "category" not in batch.column_names:
            return pa.repeat(True, len(batch))
        return pc.equal(pc.utf8_lower(batch["category"]), category.strip().lower())

    return Selection("category", f"Category '{category}'", keeps)


def stream_notes(
    path: Paths, columns: Columns, encoding: str, patient: str, selections: Sequence[Selection]
) -> tuple[Sheet, list[pa.Array], list[dict[str, Any]]]:
    """Read a table of notes.

    Parameters
    ----------
    path, columns, encoding
        As in `read_sheet`.
    patient
        The column by which patients are counted.
    selections
        The filters to apply on the way.

    Returns
    -------
    sheet
        The columns other than the text, with `POSITION`.
    text
        The notes, in chunks.
    funnel
        The steps so far.
    """
    steps = [("all", "All notes")] + [(each.step, each.description) for each in selections]
    notes = [0] * len(steps)
    patients: list[list[pa.Array]] = [[] for _ in steps]
    kept, text = [], []
    option = ENCODING_OPTION if columns.is_users else ""  # MIMIC's encoding is fixed
    for batch in read_batches(path, columns, encoding, option):
        batch = batch.append_column(POSITION, [notes[0] + np.arange(len(batch))])
        for number in range(len(steps)):
            if number:
                batch = batch.filter(selections[number - 1].keeps(batch))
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
    funnel = []
    for (step, description), count, ids in zip(steps, notes, patients, strict=True):
        distinct = _distinct(ids) if patient in sheet else count
        funnel.append(funnel_step(step, description, count, distinct))
    return sheet, text, funnel


def _distinct(ids: list[pa.Array]) -> int:
    lengths = pc.binary_length(pc.unique(pa.chunked_array(ids, TEXT)))
    return int(np.count_nonzero(lengths))
