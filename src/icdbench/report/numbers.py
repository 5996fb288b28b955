"""Numbers as a reader sees them. An undefined value is a dash, never NaN."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from icdbench.report.artefacts import Entry, Row

UNDEFINED = Entry("–")


def decimal(value: float, digits: int = 3, sign: str = "") -> str:
    """With a true minus sign, and none before zero."""
    return UNDEFINED.text if pd.isna(value) else f"{value:{sign}z.{digits}f}".replace("-", "−")


def number(value: float, digits: int = 3, sign: str = "") -> Entry:
    """A value; `sign="+"` suits a difference."""
    return (
        UNDEFINED if pd.isna(value) else Entry(decimal(value, digits, sign), round(value, digits))
    )


def count(value: float | None) -> Entry:
    """A whole number with thousands separated."""
    return UNDEFINED if value is None or pd.isna(value) else Entry(f"{value:,.0f}", value)


def percent(share: float | None, digits: int = 1) -> Entry:
    """A share from 0 to 1, as a percentage."""
    return (
        UNDEFINED
        if share is None or pd.isna(share)
        else Entry(f"{decimal(100 * share, digits)}%", share)
    )


def with_error(value: float, error: float, digits: int = 4) -> Entry:
    """`0.8239 ± 0.0011`, or the value alone where it has no standard error."""
    entry = number(value, digits)
    if pd.isna(value) or pd.isna(error):
        return entry
    return replace(entry, text=f"{entry.text} ± {decimal(error, digits)}")


def with_interval(value: float, low: float, high: float, digits: int = 3, sign: str = "") -> Entry:
    """`0.824 (0.811, 0.837)`, or the value alone where it has no interval."""
    entry = number(value, digits, sign)
    if pd.isna([value, low, high]).any():
        return entry
    bounds = ", ".join(decimal(bound, digits, sign) for bound in (low, high))
    return replace(entry, text=f"{entry.text} ({bounds})")


def over_interval(value: float, low: float, high: float) -> Entry:
    """`0.824`, with `.811–.837` below it where it has an interval."""
    entry = number(value)
    if pd.isna([value, low, high]).any():
        return entry
    return replace(entry, below="–".join(decimal(bound).removeprefix("0") for bound in (low, high)))


def with_sd(entry: Entry, sd: float, digits: int = 3) -> Entry:
    """The `entry` with `± sd` after its text, unless `sd` is undefined."""
    if pd.isna(sd) or entry.value is None:
        return entry
    return replace(entry, text=f"{entry.text} ± {decimal(sd, digits)}")


def over_sd(value: float, sd: float) -> Entry:
    """`0.824`, with `± .003` below it where it has a standard deviation."""
    entry = number(value)
    return entry if pd.isna(sd) else replace(entry, below=f"± {decimal(sd).removeprefix('0')}")


def p_value(p: float, bold: bool = False) -> Entry:
    """Three decimals, or a bound."""
    return UNDEFINED if pd.isna(p) else Entry("< 0.001" if p < 0.001 else decimal(p), p, bold)


def embolden_best(rows: Sequence[Row], column: int, higher_is_better: bool = True) -> None:
    """Set the column's best value in bold, with every value that prints the same."""
    cells = [(row, row[column]) for row in rows]
    entries = [(row, cell) for row, cell in cells if isinstance(cell, Entry)]
    values = [entry.value for _, entry in entries if entry.value is not None]
    if len(entries) < 2 or not values:
        return
    best = max(values) if higher_is_better else min(values)
    for row, entry in entries:
        row[column] = replace(entry, bold=entry.value == best)
