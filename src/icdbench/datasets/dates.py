"""Times, as people write them. They put notes in order, and date them."""

import re
from contextlib import suppress
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from icdbench.datasets.cells import substitute, without_missing
from icdbench.datasets.tables import Sheet

TIME = "datetime64[us]"  # nanoseconds cannot span MIMIC's shifted birth dates
DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:[T, :]+(?P<clock>\d{1,2}:\d\d.*))?$"
ZONE = r"((?::\d\d|\d{10})(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(?:Z|[+-]\d\d(?::?\d\d)?)$"
SERIALS = (36_526, 51_136)  # 2000 to 2039. Nobody is so many days old, and other epochs lie outside
ORDERS = ("dmy", "mdy", "ymd")
# HL7's 20240131143000, of which the end may be left off.
COMPACT = r"(?:1[89]|2[0-2])\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d\d){0,3}"
NOT_A_DATE = "not a date, or not in the order of the others. Write it like 2024-01-31 14:30."


def times(sheet: Sheet, name: str, date_order: str = "auto") -> pd.Series:
    """A column of times, in UTC where they have a zone; NaT where a cell is empty.

    Parameters
    ----------
    sheet, name
        The table and the column.
    date_order
        One of `ORDERS`, or ``auto`` for the only one that fits.
    """
    return _parse(sheet, name, without_missing(sheet[name]), date_order)


def local_times(sheet: Sheet, name: str, date_order: str, in_utc: pd.Series) -> pd.Series:
    """A column of times by the calendar and clock that they were written in.

    Numbers only give an order, and are NaT, unless they are a spreadsheet's `SERIALS`.

    Parameters
    ----------
    sheet, name, date_order
        As for `times`.
    in_utc
        Its result.
    """
    cells = without_missing(sheet[name])
    if _are_counts(cells[cells != ""]):
        days = cells.where(cells != "").str.replace(",", ".").astype(float)
        if not days.dropna().between(*SERIALS).all():
            return pd.Series(pd.NaT, index=cells.index, dtype=TIME)
        return pd.to_datetime(days, unit="D", origin="1899-12-30").dt.round("s").astype(TIME)
    local = substitute(cells, ZONE, r"\1")
    return in_utc if local.equals(cells) else _parse(sheet, name, local, date_order)


def as_dates(moments: pd.Series) -> pd.Series:
    """The `moments` as ISO text, to the minute or, at midnight, to the day; empty for NaT."""
    minutes = pc.utf8_slice_codeunits(pa.array(moments).cast(pa.string()).fill_null(""), 0, 16)
    return pd.Series(pd.array(minutes, dtype="str"), moments.index).str.removesuffix(" 00:00")


def _parse(sheet: Sheet, name: str, cells: pd.Series, date_order: str) -> pd.Series:
    given = cells != ""
    for zone in (None, "UTC"):  # most columns are ISO throughout
        with suppress(pa.ArrowInvalid):
            iso = pa.array(cells.where(given)).cast(pa.timestamp("us", zone))
            return pd.Series(iso.cast(pa.timestamp("us")), dtype=TIME)

    if _are_counts(cells[given]):
        return _counted_times(sheet, name, cells.where(given))

    cells = cells.str.replace("[\u00a0\u202f]", " ", regex=True)
    cells = _with_colons(cells)
    split = pc.extract_regex(pa.array(cells), DAY_AND_CLOCK)
    parts = pa.Table.from_struct_array(split).to_pandas()
    which, clocks = pd.factorize(parts["clock"].str.replace(r"[.,]\d+", "", regex=True))
    clock = pd.to_datetime("2000-01-01 " + clocks, format="mixed", utc=True, errors="coerce")
    since_midnight = (clock - pd.Timestamp("2000-01-01", tz="UTC")).to_numpy()[which]
    found = pd.Series(_days(sheet, name, parts["day"], date_order) + since_midnight, dtype=TIME)
    sheet.refuse(found.isna() & given, name, NOT_A_DATE)
    return found


def _are_counts(cells: pd.Series) -> bool:
    """Whether these are day numbers, a spreadsheet's serials or Unix times, rather than dates."""
    if not cells.str.fullmatch(r"-?\d{1,19}(?:[.,]\d+)?").all():
        return False
    whole = cells.str.replace(r"[.,]\d+", "", regex=True)
    digits, compact = whole.str.len(), whole.str.fullmatch(COMPACT)
    if compact.all() or (digits == 8).any() or (compact & (digits > 10)).any():
        return False
    # 310124 is a date. So is 10224 beside it, which lost a zero and will be refused.
    if (digits == 6).any() and digits.between(5, 6).all():
        days = whole.str.zfill(6).unique()
        return not any(all(_day(day, order) for day in days) for order in ("dmy", "mdy"))
    return True


def _counted_times(sheet: Sheet, name: str, cells: pd.Series) -> pd.Series:
    """Times in the order of numbers, whatever these count."""
    numbers = cells.str.replace(",", ".").astype(float)
    if numbers.max() > 1e8:
        sheet.refuse(
            numbers < numbers.max() / 100,
            name,
            "this number is far smaller than others, so they count in different units, such as "
            "days, seconds and milliseconds. Write every time like 2024-01-31 14:30.",
        )
    return pd.to_datetime(numbers.rank(method="dense"), unit="s").astype(TIME)


def _with_colons(cells: pd.Series) -> pd.Series:
    """Write the clock of 20240131143000, 202401311430 and 2024013114 as clocks are written."""
    cells = substitute(cells, r"^(\d{5,14})\.0$", r"\1")
    cells = substitute(cells, r"^(\d{8})[T _]?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4")
    cells = substitute(cells, r"^(\d{8})[T _]?(\d\d)(\d\d)", r"\1 \2:\3")
    return substitute(cells, r"^(\d{8})T?(\d\d)($|[Z+-])", r"\1 \2:00\3")


def _days(sheet: Sheet, name: str, cells: pd.Series, date_order: str) -> np.ndarray:
    """The days under the one order of day, month and year that reads the most of them."""
    which, days = pd.factorize(cells)
    readings = [
        np.array([_day(day, order) for day in days], dtype=TIME)
        for order in (ORDERS if date_order == "auto" else [date_order])
    ]
    readings.sort(key=lambda reading: np.isnat(reading).sum())
    best = readings[0]
    if np.isnat(best[days != ""]).any():
        return best[which]
    for other in readings[1:]:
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
        digits = words[0]
        stated = "".join(f"%{part}" for part in order)
        by_length = {8: ["%Y%m%d", stated.replace("y", "Y")], 6: [stated]}
        formats = by_length.get(len(digits), [])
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
