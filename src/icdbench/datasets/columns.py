"""Finding the wanted columns among a file's headers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from icdbench.errors import InputError

ROW = "#row"  # the added column of row numbers, counted as a spreadsheet shows them
HEADER_SEARCH_ROWS = 50


def _key(header: str) -> str:
    return re.sub(r"[\s_-]+", "", header.lower())


@dataclass
class Columns:
    """The columns wanted from one file.

    Attributes
    ----------
    spellings
        The headers that each column may have, best first. Case, spaces, - and _ are ignored.
    keep_others
        Also read the columns that `spellings` does not name.
    settable
        Whether ``data.columns`` can name a missing column.
    headers
        Filled by `locate`: the header that the file has for each column found.
    """

    spellings: dict[str, tuple[str, ...]]
    required: Sequence[str]
    keep_others: bool = False
    settable: bool = False
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def named(cls, required: Sequence[str], optional: Sequence[str] = ()) -> "Columns":
        return cls({name: (name,) for name in (*required, *optional)}, required)

    def _matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        keys = [_key(cell) for cell in header]
        matches = {}
        for name, spellings in self.spellings.items():
            spelt = next((key for key in map(_key, spellings) if key in keys), None)
            if spelt is not None:
                matches[name] = [place for place, key in enumerate(keys) if key == spelt]
        return matches

    def missing(self, header: Sequence[str]) -> list[str]:
        found = self._matches(header)
        return [name for name in self.required if name not in found]

    def fit(self, header: Sequence[str]) -> bool:
        return any(cell.strip() for cell in header) and not self.missing(header)

    def locate(self, header: Sequence[str], path: Path) -> dict[str, int]:
        """The place of each column to read, in the file's order."""
        matches = self._matches(header)
        if self.keep_others:
            taken = {place for places in matches.values() for place in places}
            for place, cell in enumerate(header):
                if cell.strip() and place not in taken:
                    matches.setdefault(cell.strip().lower(), []).append(place)
        for name, places in matches.items():
            self.headers[name] = header[places[0]].strip()
            if len(places) > 1:
                raise InputError(
                    f"{path.name} has {len(places)} columns named '{self.headers[name]}'. "
                    "Rename or remove all but one."
                )
        return dict(sorted(((name, at[0]) for name, at in matches.items()), key=lambda p: p[1]))

    def not_found(self, path: Path, rows: Iterable[Sequence[str]]) -> InputError:
        """The error for a file in which none of `rows` is a header that fits."""
        filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
        best = max(filter(None, filled), key=lambda r: (len(self._matches(r)), len(r)), default=[])
        if not best:
            return InputError(f"{path.name} is empty. It needs a header and rows.")
        missing = self.missing(best)
        names = " or ".join(f"'{self.spellings[name][0]}'" for name in missing)
        message = f"{path.name} has no column {names}."
        # Only a row that is surely a header may be shown: those below it are patients'.
        surely = len(self._matches(best)) > 1
        header = best if surely else next((row for row in filled if len(row) > 2), [])
        if surely or (header and all(re.fullmatch(r"[A-Za-z_]+( [A-Za-z]+)?", c) for c in header)):
            message += f" Its columns are: {', '.join(cell[:30] for cell in header[:30])}."
        if self.settable:
            flags = " ".join(f"--set data.columns.{name}=HEADER" for name in missing)
            return InputError(f"{message} Name yours with {flags}.")
        return InputError(f"{message} It needs a header with {', '.join(self.required)}.")
