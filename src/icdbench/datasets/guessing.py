"""Best guesses at the columns of tables whose headers are unknown, for a user to confirm."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from icdbench.codes.lists import listed_stems
from icdbench.codes.parse import normalise, versions_of
from icdbench.datasets import headers
from icdbench.datasets.cells import without_missing
from icdbench.datasets.columns import header_key
from icdbench.datasets.peeking import first_rows

BY_HEADER = "by its header"
MOST = 0.7  # of a column's cells
LEAST_WORDS = 3  # of a note, on average
_ID = r"[\w-]*\d[\w-]*"
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[/.-](?:\d\d?|[A-Za-z]{3})[/.-]\d\d"
_NOT_A_NOTES_TIME = re.compile(r"(?i)birth|dob|death|dod|naci|geburt|naiss")
_NOT_FINAL = re.compile(r"(?i)admit|admis|referr|predict|suggest")
_BY_HEADER_ALONE: dict[str, Callable[[str], bool]] = {
    "category": headers.is_like_note_type,
    "age": lambda header: bool(re.fullmatch(r"(?:pat\w*?)?age(?:y\w*|at\w+)?", header_key(header))),
    "sex": lambda header: bool(re.fullmatch(r"(?:pat\w*?)?(?:sex|gender)", header_key(header))),
}


class Guess(NamedTuple):
    """The `headers` that may be a column's, and the `reason`, which quotes no cell."""

    headers: list[str]
    reason: str


def guess_columns(paths: Sequence[Path], encoding: str) -> tuple[dict[str, Guess], list[str]]:
    """Guesses by the name of each column, and the headers that are in none.

    Parameters
    ----------
    paths
        A table of notes and codes, or a table of each.
    encoding
        Theirs.
    """
    tables = [first_rows(path, encoding) for path in paths]
    tables.sort(key=lambda table: -max((_words(table[header]) for header in table), default=0))
    notes, coded = tables[0], tables[-1]
    guesses: dict[str, Guess] = {}

    def free(table: pd.DataFrame) -> pd.DataFrame:
        taken = [header for guess in guesses.values() for header in guess.headers]
        return table.drop(columns=taken, errors="ignore")

    def note(name: str, guess: Guess | None) -> None:
        if guess and guess.headers:
            guesses[name] = guess

    note("text", _text(notes))
    note("patient_id", _id_by_header(tables, headers.is_like_patient_id))
    note("encounter_id", _id_by_header(tables, headers.is_like_encounter_id))
    note("note_id", _id_by_header(tables, headers.is_like_note_id))
    note("time", _time(free(notes)))
    for name, is_like in _BY_HEADER_ALONE.items():
        note(name, Guess([header for header in free(notes) if is_like(header)][:1], BY_HEADER))
    note("line", _line(free(notes), notes, guesses))
    note("codes", _codes(free(coded)))
    if "patient_id" not in guesses:
        note("patient_id", _patient_by_cells(free(notes), free(coded)))
    if "encounter_id" not in guesses and coded is not notes:
        note("encounter_id", _shared_id(free(notes), free(coded), fewest=False))
    return guesses, list(dict.fromkeys(header for table in tables for header in free(table)))


def _given(column: pd.Series) -> pd.Series:
    cells = without_missing(column)
    return cells[cells != ""]


def _words(column: pd.Series) -> float:
    cells = _given(column)
    return float(cells.str.count(r"\S+").mean()) if len(cells) else 0


def _most(holds: pd.Series) -> bool:
    return len(holds) > 0 and holds.mean() >= MOST


def _text(notes: pd.DataFrame) -> Guess | None:
    wordy = sorted(notes, key=lambda header: -_words(notes[header]))
    if wordy and _words(notes[wordy[0]]) >= LEAST_WORDS:
        return Guess(
            wordy[:1], f"the longest cells: {_words(notes[wordy[0]]):,.0f} words on average"
        )
    return Guess(list(filter(headers.is_like_text, wordy))[:1], BY_HEADER)


def _id_by_header(tables: list[pd.DataFrame], is_like: Callable[[str], bool]) -> Guess:
    """Of two tables, the headers under which both have the same ids; or else the first alike."""
    notes, coded = tables[0], tables[-1]
    alike = list(filter(is_like, notes))
    if coded is not notes:
        for header in alike:
            other = _twin(notes[header], coded, header, is_like)
            if other:
                return Guess(list(dict.fromkeys([header, other])), f"{BY_HEADER}, in both files")
    return Guess(alike[:1], BY_HEADER)


def _twin(ids: pd.Series, table: pd.DataFrame, header: str, is_like: Callable[[str], bool]) -> str:
    """The column of `table` that has the same header as the `ids`, or that holds most of them."""
    same = [other for other in table if header_key(other) == header_key(header)]
    distinct = _given(ids).drop_duplicates()
    holding = [other for other in table if _most(distinct.isin(table[other]))]
    return next(iter([*same, *filter(is_like, holding), *holding]), "")


def _id_columns(table: pd.DataFrame) -> list[str]:
    """Those whose cells could be ids, from the fewest distinct ones to the most."""
    found = []
    for header in table:
        cells = _given(table[header])
        is_id = _most(cells.str.fullmatch(_ID) & ~cells.str.match(_DATE))
        if is_id and cells.nunique() > max(1, len(table) / 50):
            found.append(header)
    return sorted(found, key=lambda header: table[header].nunique())


def _shared_id(notes: pd.DataFrame, coded: pd.DataFrame, fewest: bool) -> Guess | None:
    for header in _id_columns(notes)[:: 1 if fewest else -1]:
        other = _twin(notes[header], coded, header, lambda _: True)
        if other:
            return Guess(list(dict.fromkeys([header, other])), "UNSURE: ids that both files have")
    return None


def _patient_by_cells(notes: pd.DataFrame, coded: pd.DataFrame) -> Guess | None:
    if not notes.equals(coded):
        return _shared_id(notes, coded, fewest=True)
    return Guess(_id_columns(notes)[:1], "UNSURE: of the columns of ids, the one that repeats most")


def _time(notes: pd.DataFrame) -> Guess:
    dated = [header for header in notes if _most(_given(notes[header]).str.match(_DATE))]
    named = list(filter(headers.is_like_time, [*dated, *notes]))
    if named:
        return Guess(named[:1], BY_HEADER)
    dated = [header for header in dated if not _NOT_A_NOTES_TIME.search(header)]
    return Guess(dated[:1], "its cells are dates")


def _line(free: pd.DataFrame, notes: pd.DataFrame, guesses: dict[str, Guess]) -> Guess | None:
    if "note_id" not in guesses or notes[guesses["note_id"].headers[0]].is_unique:
        return None
    named = [header for header in free if re.search(r"(?i)line|seq|part|segment|chunk", header)]
    numbers = [header for header in named if _most(_given(free[header]).str.fullmatch(r"\d{1,4}"))]
    return Guess(numbers[:1], "it numbers rows that share a note's id")


def _is_code(cell: str) -> bool:
    first = re.split(r"[\s,;|]", cell.strip("[]{}'\" "), maxsplit=1)[0].strip("'\"")
    return any(normalise(first) in listed_stems(version) for version in versions_of(first))


def _codes(table: pd.DataFrame) -> Guess:
    holding = [header for header in table if _most(_given(table[header]).map(_is_code))]
    # Most numbers of three digits spell an ICD-9 category.
    sure = [header for header in holding if table[header].str.contains(r"[A-Za-z.]").any()]
    named = [header for header in holding if headers.is_of_codes(header)]
    chosen = [header for header in named or sure or holding if not _NOT_FINAL.search(header)]
    return Guess(chosen, "the cells are ICD codes")
