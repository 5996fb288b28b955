"""Finding the wanted columns among a file's headers."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from icdbench.errors import InputError

ROW = "#row"  # the added column of row numbers, counted as a spreadsheet shows them
PART = "#part"  # added where a table has several files or sheets: the one that each row is from
POSITION = "#position"  # added to notes: how many came before, with those filtered out
OTHERS = "#others"  # added under `keep_blank`: the bytes of a row's cells that are not wanted
BETWEEN_OTHERS = "\x1f"
CANDIDATE = "~"  # begins the name of a column that was read in case it matters
HEADER_SEARCH_ROWS = 50

HeaderTest = Callable[[str], bool]


def header_key(header: str) -> str:
    """The `header` without what may differ between two spellings of it."""
    return re.sub(r"[\s_\ufeff-]+", "", header.lower())


def with_part(table: pa.Table, part: str) -> pa.Table:
    """The `table` with a column that says that its rows are from `part`."""
    same = np.zeros(len(table), dtype=np.int32)
    return table.append_column(PART, pa.DictionaryArray.from_arrays(same, [part]))


@dataclass
class Columns:
    """The columns wanted from one table, and what reading it found.

    Attributes
    ----------
    spellings
        The headers that each column may have, best first. Case, spaces, - and _ are ignored.
    required
        The columns by which the header row is recognised.
    keep_others
        Also read the columns that `spellings` does not name.
    settable
        Whether ``data.columns`` can name a missing column.
    stand_ins
        For a required column, a test of the other headers that will do in its place.
    is_candidate
        A test of the further headers to read, under names that begin with `CANDIDATE`.
    keep_blank
        Keep a row whose wanted cells are blank, unless it is a blank line among rows of several
        cells.
    is_users
        Whether this is a user's table of notes, which may have rows of totals and units.
    tabs_are_unquoted
        Whether a quote is always text, if tabs part the cells and the header has none. It is then
        read as an apostrophe.
    headers
        Filled by reading: the header that the file has for each column found.
    all_headers
        Filled by reading: every header of the table.
    unread
        Filled by reading: the parts of the file that were passed over, in words.
    """

    spellings: dict[str, tuple[str, ...]]
    required: Sequence[str]
    keep_others: bool = False
    settable: bool = False
    stand_ins: dict[str, HeaderTest] = field(default_factory=dict)
    is_candidate: HeaderTest | None = None
    keep_blank: bool = False
    is_users: bool = False
    tabs_are_unquoted: bool = False
    headers: dict[str, str] = field(default_factory=dict)
    all_headers: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @classmethod
    def named(cls, required: Sequence[str], optional: Sequence[str] = ()) -> "Columns":
        """The `required` and `optional` columns, each under its own name alone."""
        return cls({name: (name,) for name in (*required, *optional)}, required)

    def _matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        keys = [header_key(cell) for cell in header]
        matches = {}
        for name, spellings in self.spellings.items():
            spelt = next((key for key in map(header_key, spellings) if key in keys), None)
            if spelt is not None:
                matches[name] = [place for place, key in enumerate(keys) if key == spelt]
        return matches

    def missing(self, header: Sequence[str]) -> list[str]:
        """The required columns that `header` lacks."""
        found = set(self._matches(header))
        found.update(name for name, will_do in self.stand_ins.items() if any(map(will_do, header)))
        return [name for name in self.required if name not in found]

    def is_required(self, cell: str) -> bool:
        """Whether the header `cell` is that of a required column."""
        return len(self.missing([cell])) < len(self.required)

    def fit(self, header: Sequence[str]) -> bool:
        """Whether the row `header` is the table's header."""
        return any(cell.strip() for cell in header) and not self.missing(header)

    def locate(self, header: Sequence[str], path: Path) -> dict[str, int]:
        """The place of each column to read, in the file's order.

        Parameters
        ----------
        header
            A row that fits.
        path
            The file, for messages.
        """
        labels = _labels(header)
        self.all_headers = list(dict.fromkeys(self.all_headers + labels))
        matches = self._matches(header)
        taken = {places[0] for places in matches.values()}
        for place, label in enumerate(labels):
            if place in taken:
                continue
            if self.keep_others and header[place].strip():
                matches.setdefault(header[place].strip().lower(), []).append(place)
            elif self.is_candidate is not None and self.is_candidate(label):
                name = CANDIDATE + header_key(label)
                matches[f"{name}/{place}" if name in matches else name] = [place]
        for name, places in matches.items():
            self.headers[name] = labels[places[0]]
            if len(places) > 1:
                raise InputError(
                    f"{path.name} has {len(set(places))} columns named '{self.headers[name]}'. "
                    "Give each a name of its own."
                )
        in_order = sorted(matches, key=lambda name: matches[name])
        return {name: matches[name][0] for name in in_order}

    def not_found(self, path: Path, rows: Iterable[Sequence[str]]) -> InputError:
        """The error for the file at `path`, in which none of `rows` is a header that fits."""
        filled = []
        for row in rows:
            cells = [cell.strip() for cell in row if cell.strip()]
            if cells:
                filled.append(cells)
        if not filled:
            return InputError(f"{path.name} is empty. It needs a header and rows.")
        best = max(filled, key=lambda row: (self._recognised(row), len(row)))
        missing = self.missing(best)
        names = " or ".join(f"'{self.spellings.get(name, [name])[0]}'" for name in missing)
        message = f"{path.name} has no column {names}."

        # Only a row that is surely a header may be shown: those below it are patients'.
        header = best
        if self._recognised(best) < 2:
            header = next((row for row in filled if len(row) > 2), [])
            if not all(re.fullmatch(r"[A-Za-z_]+( [A-Za-z]+)?", cell) for cell in header):
                header = []
        if header:
            message += f" Its columns are: {', '.join(cell[:30] for cell in header[:30])}."
        if self.settable and self.headers:
            return InputError(f"{message} Give it the same header as the table's first file.")
        if self.settable:
            return InputError(f"{message} {how_to_name(missing)}")
        return InputError(f"{message} It needs a header with {', '.join(self.required)}.")

    def _recognised(self, row: Sequence[str]) -> int:
        found = set(self.required) - set(self.missing(row))
        return len(found.union(self._matches(row)))


def how_to_name(missing: Sequence[str]) -> str:
    """Advice on telling icdbench which headers the `missing` columns have."""
    flags = " ".join(f"--set data.columns.{name}=HEADER" for name in missing)
    advice = f"Name yours with {flags}."
    if "codes" in missing:
        advice += (
            """ For codes in several columns, list them all: 'data.columns.codes=["A","B"]'."""
        )
    return advice


def _labels(header: Sequence[str]) -> list[str]:
    """Each column's header. One with none goes by the last before it, as if they were merged."""
    labels = []
    last = ""
    for number, cell in enumerate(header, start=1):
        if cell.strip() and not re.fullmatch(r"Unnamed: \d+", cell):  # pandas's word for none
            last = cell.strip()
            labels.append(last)
        else:
            labels.append(f"{last} (column {number})".strip())
    return labels
