"""Reading one file of verdicts: saved from the page, or a sheet that was typed in."""

import logging
from pathlib import Path

import pandas as pd

from icdbench.audit.changes import earlier_text
from icdbench.audit.ledger import Ledger
from icdbench.audit.verdicts import ACCEPT, REJECT, UNSURE, WITHDRAW, VerdictLog, as_name, as_time
from icdbench.datasets.columns import ROW, Columns
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError
from icdbench.runs.apostrophes import unguarded

log = logging.getLogger(__name__)

_MOST_ROWS_NAMED = 8
_MEANINGS = {
    **dict.fromkeys([ACCEPT, "accepted", "t", "true", "y", "yes", "1"], ACCEPT),
    **dict.fromkeys([REJECT, "rejected", "f", "false", "n", "no", "0"], REJECT),
    **dict.fromkeys([UNSURE, "not sure"], UNSURE),
    **dict.fromkeys([WITHDRAW, "?"], WITHDRAW),
}


def read_verdict_file(path: Path, encoding: str) -> Sheet:
    """The columns that matter of the file at `path`, which is text in this `encoding` if CSV."""
    columns = Columns.named(["item", "verdict"], ["sheet", "rank", "reviewer", "judged_at"])
    return read_sheet(path, columns, encoding, encoding_option="--encoding ")


def verdicts_in(sheet: Sheet, ledger: Ledger, held: VerdictLog, reviewer: str) -> pd.DataFrame:
    """The verdicts that a file brings. Whatever might surprise its author is said in a warning.

    Parameters
    ----------
    sheet : Sheet
        The file.
    ledger : Ledger
        The file is recorded in it as received.
    held : VerdictLog
        The verdicts so far.
    reviewer : str
        Of the rows that name none.

    Returns
    -------
    pandas.DataFrame
        ``item``, ``reviewer``, ``verdict`` and ``time``, which is empty for a typed verdict.
    """
    rows = _checked_rows(sheet, ledger, reviewer)
    is_timed = rows["time"] != ""
    counts = pd.Series(True, index=rows.index)
    if not is_timed.all():
        counts[~is_timed] = _is_changed(sheet, rows[~is_timed], ledger, held)
    brought = rows[counts].assign(verdict=rows["meaning"][counts])
    disputed = is_contradicted(brought).reindex(range(len(sheet)), fill_value=False)
    sheet.refuse(disputed, "verdict", "the item has two different verdicts. Keep one.")
    return brought[["item", "reviewer", "verdict", "time"]]


def is_contradicted(verdicts: pd.DataFrame) -> pd.Series:
    """Which `verdicts` differ from another of the same item, reviewer and time."""
    same = [verdicts["item"], verdicts["reviewer"].str.lower(), verdicts["time"]]
    return verdicts["verdict"].groupby(same).transform("nunique") > 1


def _checked_rows(sheet: Sheet, ledger: Ledger, reviewer: str) -> pd.DataFrame:
    """The rows that are items of the run, in lower case, indexed by their place in the sheet."""
    rows = pd.DataFrame({name: sheet[name].str.lower() for name in ("sheet", "item", "verdict")})
    filled, known = rows["verdict"] != "", rows["item"].isin(ledger.items)
    if not filled.any():
        raise InputError(
            f"{sheet.path.name} has no verdict. "
            "Type accept or reject in its verdict column, and save."
        )
    rows["meaning"] = rows["verdict"].map(_MEANINGS).fillna("")
    sheet.refuse(
        filled & (rows["meaning"] == ""),
        "verdict",
        "type accept, reject, unsure or withdraw, or leave it empty.",
    )
    sheet.refuse(
        filled & ~known,
        "item",
        "not an item of this run. Give the run that wrote the sheet, and do not edit this column.",
    )
    names = sheet["reviewer"].map(unguarded).map(as_name)
    rows["signed"] = names != ""
    rows["reviewer"] = names.where(rows["signed"], reviewer)
    rows["time"] = _times(sheet, filled)
    return rows[known]


def _times(sheet: Sheet, filled: pd.Series) -> pd.Series:
    written = sheet["judged_at"].where(filled, "")
    times = pd.to_datetime(written, format="ISO8601", utc=True, errors="coerce")
    sheet.refuse(
        (written != "") & times.isna(),
        "judged_at",
        "write the time in UTC as 2025-01-31 14:05, or leave it empty.",
    )
    return times.dropna().map(as_time).astype("str").reindex(times.index, fill_value="")


def _is_changed(sheet: Sheet, rows: pd.DataFrame, ledger: Ledger, held: VerdictLog) -> pd.Series:
    """Which typed verdicts are the work of this sitting, and not left over in the sheet."""
    earlier = earlier_text(ledger, rows, sheet.path, whole_sheet="rank" in sheet)
    filled = rows["verdict"] != ""
    changed = filled & (rows["verdict"] != earlier)

    untouched = ~rows["item"].isin(rows["item"][changed])
    typed = rows["meaning"].replace(WITHDRAW, "")
    outcome = rows["item"].map(held.outcome)
    latest = map(held.latest, rows["item"], rows["reviewer"])
    own = pd.Series([each.verdict if each else "" for each in latest], index=rows.index)
    own = own.replace(WITHDRAW, "")
    left_over = filled & untouched & (typed != own)
    advice = "To make this sheet's count, spell it another way, such as yes for accept."
    _warn(
        sheet,
        left_over & (typed != outcome),
        f"not changed in this sheet, so the verdict that was given since then stands. {advice}",
    )
    _warn(
        sheet,
        left_over & (typed == outcome) & (rows["reviewer"] != ""),
        "the verdict was in this sheet when it was written or last handed in, so it is not taken "
        f"as this reviewer's. {advice}",
    )
    _warn(
        sheet,
        ~filled & untouched & (earlier != "") & (outcome != ""),
        "an erased verdict still stands. Type withdraw to take it back.",
    )
    _warn(
        sheet,
        changed & (typed == "") & (own == "") & (outcome != ""),
        "the verdict is another reviewer's, and stands. Give that name with --reviewer.",
    )
    _warn(sheet, changed & (typed == "") & (own != ""), "withdrew an earlier verdict.")
    replaced = changed & (typed != "") & (own != "") & (typed != own)
    _warn(sheet, replaced, "changed an earlier verdict.")
    return changed


def _warn(sheet: Sheet, concerned: pd.Series, message: str) -> None:
    numbers = sheet.table[ROW].to_numpy()[concerned.index[concerned]].tolist()
    if numbers:
        named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED]))
        more = len(numbers) - _MOST_ROWS_NAMED
        rest = f" and {more:,} more" if more > 0 else ""
        word = "row" if len(numbers) == 1 else "rows"
        log.warning("%s, %s %s%s: %s", sheet.path.name, word, named, rest, message)
