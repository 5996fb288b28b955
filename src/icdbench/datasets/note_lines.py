"""Notes that are split over numbered rows, as Epic's Clarity stores them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from icdbench.datasets import cells, texts
from icdbench.datasets.formats.common import TEXT
from icdbench.datasets.identifiers import numbered
from icdbench.datasets.note_rows import NoteTable
from icdbench.datasets.reading import counted
from icdbench.datasets.settings import MAX_NOTE_BYTES, DataSettings
from icdbench.datasets.source import funnel_step
from icdbench.datasets.table_columns import REVISIONS
from icdbench.datasets.tables import Sheet
from icdbench.errors import InputError

_NOT_A_LINE = "not a line's number. Number each note's lines 1, 2, 3 and so on."
JOINTS = {"none": "", "space": " ", "newline": "\n"}
# A sixth of prose is white space. So of cuts at a fixed width, five in six leave a full line even
# when trimmed, and about 30% are beside white space.
FEWEST_FULL_LINES, FEWEST_SPACED_CUTS = 0.7, 0.15


class JoinedLines(NamedTuple):
    """A `table` with a row for each note, each former row's place in it, and what to tell."""

    table: NoteTable
    note_of_row: NDArray[np.intp]
    counts: dict[str, int]
    remark: str


def join_lines(table: NoteTable, data: DataSettings, *, is_split: bool = False) -> JoinedLines:
    """Put the lines of each note together, if the table's rows are lines.

    Parameters
    ----------
    table
        Rows in any order.
    data
        The settings.
    is_split
        Whether the column ``line`` is known to number the lines of notes. If neither this nor the
        settings say so, it does only where one note's rows have different texts.
    """
    sheet, text, funnel = table
    rows = np.arange(len(sheet))
    unchanged = JoinedLines(table, rows, {}, "")
    if "line" not in sheet or not len(sheet):
        return unchanged
    is_split = is_split or "line" in data.columns
    if "note_id" not in sheet and is_split:
        raise InputError(
            f"{sheet.path.name} numbers lines in '{sheet.headers['line']}', and has no note id to "
            "tell whose they are. Name it with --set data.columns.note_id=HEADER; or, if each row "
            "is a whole note, use --set data.columns.line= (nothing after the sign)."
        )
    ids = cells.ids(sheet, "note_id")
    note = numbered(ids, np.where(ids == "", rows, -1))
    if not is_split and _one_text_each(text, note):
        return unchanged

    _refuse_shared_ids(sheet, note)
    line = _numbers(sheet, "line", r"\d{1,9}(?:[.,]0*)?", _NOT_A_LINE)
    is_one_of_several = (np.bincount(note)[note] > 1) & texts.has_words(text, 1)
    sheet.refuse(np.isnan(line) & is_one_of_several, "line", _NOT_A_LINE)
    line = np.where(np.isnan(line), 1, line)  # a note with no text has no lines
    is_current = _of_last_revision(sheet, note)
    kept = _distinct_lines(sheet, text, note, line, np.flatnonzero(is_current))
    starts = np.diff(note[kept], prepend=-1) != 0
    if not starts.all() and _one_text_each(text, note):
        return unchanged  # a join with Clarity's diagnoses gives their LINE, beside whole notes
    gaps = _check_gaps(sheet, line, kept, starts, data)

    joint, joined_by = _joints(text, kept, starts, data.line_joint)
    _append(text, kept[joint != ""], joint[joint != ""])
    whole = texts.move(text, kept, starts).chunks
    notes = sheet.take(kept[starts])
    notes.refuse(
        texts.byte_lengths(whole) > MAX_NOTE_BYTES,
        "text",
        f"the note that begins here is over the limit of {MAX_NOTE_BYTES:,} bytes. Split it.",
    )
    counts = {
        "lines_of_earlier_revisions": int((~is_current).sum()),
        "notes_with_missing_lines": gaps,
    }
    step = funnel_step("lines", "One row per note", len(notes), funnel[-1]["patients"])
    remark = f" Joined {counted(len(kept), 'line')} into {counted(len(notes), 'note')}{joined_by}."
    return JoinedLines(NoteTable(notes, whole, [*funnel, step]), note, counts, remark)


def _one_text_each(text: list[pa.Array], note: NDArray) -> bool:
    rows = np.arange(len(note))
    return int((texts.originals(text, rows, note) == rows).sum()) == note.max() + 1


def _refuse_shared_ids(sheet: Sheet, note: NDArray) -> None:
    for name in ("patient_id", "encounter_id"):
        if name in sheet:
            ids = cells.ids(sheet, name)
            first = ids.where(ids != "").groupby(note).transform("first")
            sheet.refuse(
                (ids != "") & (ids != first),
                name,
                "an earlier line of this note has another id here. Give each note its own id, "
                "and one patient and encounter.",
            )


def _numbers(sheet: Sheet, name: str, form: str, problem: str) -> NDArray[np.float64]:
    written = cells.without_missing(sheet[name])
    sheet.refuse((written != "") & ~written.str.fullmatch(form), name, problem)
    return written.where(written != "").str.replace(",", ".").astype(float).to_numpy()


def _of_last_revision(sheet: Sheet, note: NDArray) -> NDArray[np.bool_]:
    """Clarity keeps the whole text again each time that a note is saved."""
    is_last = np.ones(len(sheet), dtype=bool)
    for name in REVISIONS:
        if name in sheet:
            problem = "not a number. Export the column again as text."
            number = _numbers(sheet, name, r"\d+(?:[.,]\d+)?", problem)
            number = np.where(is_last, np.nan_to_num(number), -1)
            is_last = number == pd.Series(number).groupby(note).transform("max").to_numpy()
    return is_last


def _distinct_lines(
    sheet: Sheet, text: list[pa.Array], note: NDArray, line: NDArray, among: NDArray
) -> NDArray[np.intp]:
    """One row for each line, in the order of notes and lines. A join with codes repeats them."""
    key = numbered(note, line)
    distinct = among[texts.originals(text, among, key) == among]
    clashes = distinct[pd.Series(key[distinct]).duplicated().to_numpy()]
    sheet.refuse(
        np.isin(np.arange(len(sheet)), clashes),
        "line",
        "an earlier row has this note and line with another text. If these are revisions of the "
        "note, export only the last, or add the column NOTE_CSN_ID, which tells them apart.",
    )
    return distinct[np.lexsort((line[distinct], note[distinct]))]


def _check_gaps(
    sheet: Sheet, line: NDArray, kept: NDArray, starts: NDArray, data: DataSettings
) -> int:
    """The number of notes that lack a line, if the settings let them pass."""
    number = line[kept]
    expected = np.where(starts, min(number.min(), 1), np.roll(number, 1) + 1)
    follows_gap = number != expected
    if data.missing_lines == "refuse":
        sheet.refuse(
            np.isin(np.arange(len(sheet)), kept[follows_gap]),
            "line",
            "the line before this one is missing from the note. Export every line of each note; "
            "or, to use what there is, --set data.missing_lines=allow.",
        )
    return len(np.unique(np.cumsum(starts)[follows_gap]))


def _joints(
    text: list[pa.Array], kept: NDArray, starts: NDArray, setting: str
) -> tuple[NDArray[np.str_], str]:
    """What to put after each of the lines `kept`, and that in words."""
    is_cut = ~np.roll(starts, -1)
    if not is_cut.any():
        return np.full(len(kept), ""), ""
    if setting == "auto":
        joint = np.where(_lost_a_space(text, kept, is_cut), " ", "")
        return joint, ", putting back the spaces between them" if (joint != "").any() else ""
    words = "" if setting == "none" else f", with a {setting} between them"
    return np.where(is_cut, JOINTS[setting], ""), words


def _lost_a_space(text: list[pa.Array], kept: NDArray, is_cut: NDArray) -> NDArray[np.bool_]:
    """Which lines have been trimmed. Some systems cut at a width, and others between words."""
    lines = pa.chunked_array(text, TEXT)
    ends_in_space = pc.utf8_is_space(pc.utf8_slice_codeunits(lines, -1)).to_numpy()[kept]
    begins_with_space = pc.utf8_is_space(pc.utf8_slice_codeunits(lines, 0, 1)).to_numpy()[kept]
    is_bare = is_cut & ~ends_in_space & ~np.roll(begins_with_space, -1)
    length = pc.utf8_length(lines).to_numpy()[kept]
    is_full = length == length[is_cut].max()
    if is_full[is_cut].mean() > FEWEST_FULL_LINES:
        return is_bare & ~is_full & ~ends_in_space[is_cut].any()
    return is_bare & (1 - is_bare[is_cut].mean() < FEWEST_SPACED_CUTS)


def _append(text: list[pa.Array], rows: NDArray, joints: NDArray[np.str_]) -> None:
    """Add the `joints` to those `rows`, a chunk at a time."""
    if not len(rows):
        return
    of_row = np.full(sum(map(len, text)), "", dtype=joints.dtype)
    of_row[rows] = joints
    start = 0
    for number, chunk in enumerate(text):
        ends = pa.array(of_row[start : start + len(chunk)].tolist(), TEXT)
        text[number] = pc.binary_join_element_wise(chunk, ends, pa.scalar("", TEXT))
        start += len(chunk)
