"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

from icdbench.files import atomic
from icdbench.runs.apostrophes import guarded


def write_csv(frame: pd.DataFrame, path: Path, encoding: str = "utf-8") -> None:
    """Write CSV, with an apostrophe before any text that could act as a formula.

    Parameters
    ----------
    frame : pandas.DataFrame
        Numbers, negative ones included, are written as they are. The index is left out.
    path : Path
    encoding : str
    """
    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].astype(object).map(_as_text)
    safe = safe.rename(columns=_as_text)
    with atomic(path) as temporary:
        # With CRLF as the line end, a cell holding either character is quoted.
        safe.to_csv(temporary, index=False, lineterminator="\r\n", encoding=encoding)


def _as_text(cell: object) -> object:
    return guarded(cell) if isinstance(cell, str) else cell
