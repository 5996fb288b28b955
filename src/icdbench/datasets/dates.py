"""Times, as people write them. They serve to put notes in order."""

import re
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.cells import without_missing
from icdbench.datasets.tables import Sheet

TIME = "datetime64[us]"  # nanoseconds cannot span MIMIC's shifted birth dates
DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:[T, :]+(?P<clock>\d{1,2}:\d\d.*))?$"
ORDERS = ("dmy", "mdy", "ymd")
NOT_A_DATE = "not a date, or not in the order of the others. Write it like 2024-01-31 14:30."


def times(sheet: Sheet, name: str, date_order: str = "auto") -> pd.Series:
    """A column of times, in UTC where they have a zone; NaT where a cell is empty."""
    cells = without_missing(sheet[name])
    given = cells != ""
    try:
        return pd.Series(pa.array(cells.where(given)).cast(pa.timestamp("us")), dtype=TIME)
    except pa.ArrowInvalid:
        pass  # not plain ISO throughout

    # Day numbers, a spreadsheet's serials and Unix times all sort as they are. 20240131 is a date.
    if cells[given].str.fullmatch(r"-?(?:\d{1,7}|\d{9,18})(?:[.,]\d+)?").all():
        numbers = cells.where(given).str.replace(",", ".").astype(float)
        return pd.to_datetime(numbers.rank(method="dense"), unit="s").astype(TIME)

    cells = cells.str.replace("[\u00a0\u202f]", " ", regex=True)
    cells = cells.str.replace(r"^(\d{8})T?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4", regex=True)  # HL7
    split = pc.extract_regex(pa.array(cells), DAY_AND_CLOCK)
    parts = pa.Table.from_struct_array(split).to_pandas()
    which, clocks = pd.factorize(parts["clock"].str.replace(r"[.,]\d+", "", regex=True))
    clock = pd.to_datetime("2000-01-01 " + clocks, format="mixed", utc=True, errors="coerce")
    since_midnight = (clock - pd.Timestamp("2000-01-01", tz="UTC")).to_numpy()[which]
    found = pd.Series(_days(sheet, name, parts["day"], date_order) + since_midnight, dtype=TIME)
    sheet.refuse(found.isna() & given, name, NOT_A_DATE)
    return found


def _days(sheet: Sheet, name: str, cells: pd.Series, date_order: str) -> np.ndarray:
    """The days under the one order of day, month and year that reads the most of them."""
    which, days = pd.factorize(cells)
    readings = [
        np.array([_day(day, order) for day in days], dtype=TIME)
        for order in (ORDERS if date_order == "auto" else [date_order])
    ]
    best, *others = sorted(readings, key=lambda reading: np.isnat(reading).sum())
    if np.isnat(best[days != ""]).any():
        return best[which]
    for other in others:
        if (np.isnat(other) == np.isnat(best)).all():
            sheet.refuse(
                ((other != best) & ~np.isnat(best))[which],
                name,
                "the order of day and month cannot be told. "
                "Say which with --set data.date_order=dmy (or mdy, or ymd).",
            )
    return best[which]


def _day(cell: str, order: str) -> datetime | None:
    words = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", cell.lower()))
    if len(words) == 4 and words[0].isalpha():
        del words[0]  # the day of the week
    if len(words) == 1:
        formats = ["%Y%m%d"] if len(words[0]) == 8 else []
    elif any(word.isalpha() for word in words):
        formats = ["%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"]
        words = [word[:3] if word.isalpha() else word for word in words]
    else:
        stated = " ".join(f"%{part}" for part in order)
        formats = ["%Y %m %d", stated.replace("y", "Y"), stated]
    for spelling in formats:
        try:
            return datetime.strptime(" ".join(words), spelling)
        except ValueError:
            continue
    return None
