"""Reading a reviewer's verdicts back."""

import logging
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from icdbench.audit.changes import earlier_text
from icdbench.audit.ledger import VERDICTS, Ledger, read_ledger, read_verdicts, write_ledger
from icdbench.datasets.columns import ROW, Columns
from icdbench.datasets.tables import Sheet, read_sheet
from icdbench.errors import InputError
from icdbench.runs.folder import locked, write_detail
from icdbench.runs.run import Run
from icdbench.stats.proportions import binomial_interval

log = logging.getLogger(__name__)

_MOST_ROWS_NAMED = 8
_MEANINGS: dict[str, bool | None] = {
    **dict.fromkeys(["t", "true", "y", "yes", "1"], True),
    **dict.fromkeys(["f", "false", "n", "no", "0"], False),
    "?": None,
}


class Precision(NamedTuple):
    """The share of judged rows that were right, with its exact 95% interval."""

    right: int
    judged: int
    value: float
    low: float
    high: float


def take_in_verdicts(run: Run, sheet: Path, encoding: str) -> dict[str, Precision]:
    """Add the verdicts in the file `sheet` to `run`, and give each finding's precision."""
    if not read_ledger(run).items:
        raise InputError(f"{run.path} has no rows to review. Give the run that wrote the sheet.")
    columns = Columns.named(["item", "verdict"], ["sheet", "rank"])
    given = read_sheet(sheet, columns, encoding, encoding_option="--encoding ")
    with locked(run.path):
        ledger, verdicts = read_ledger(run), read_verdicts(run)
        if run.detail(VERDICTS) is None:
            ledger.received.clear()  # the verdicts were lost, so every sheet is new again
        for item, verdict in _changed_verdicts(given, ledger, verdicts).items():
            meaning = ledger.items[item]
            of_document = verdicts.setdefault(meaning["document_id"], {})
            of_document[meaning["code"]] = verdict
            if verdict is None:
                del of_document[meaning["code"]]
        write_detail(run.path, VERDICTS, {key: codes for key, codes in verdicts.items() if codes})
        write_ledger(run, ledger)
        if run.detail("false_positives"):
            from icdbench.report.render import render

            render(run)

    judged: dict[str, list[bool]] = defaultdict(list)
    for meaning in ledger.items.values():
        verdict = _stored(verdicts, meaning)
        if verdict is not None:
            judged[meaning["finding"]].append(verdict)
    return {name: _precision(sum(judged[name]), len(judged[name])) for name in sorted(judged)}


def _stored(verdicts: dict[str, Any], meaning: dict[str, str]) -> bool | None:
    verdict: bool | None = verdicts.get(meaning["document_id"], {}).get(meaning["code"])
    return verdict


def _precision(right: int, judged: int) -> Precision:
    return Precision(right, judged, right / judged, *binomial_interval(right, judged))


def _changed_verdicts(
    sheet: Sheet, ledger: Ledger, verdicts: dict[str, Any]
) -> dict[str, bool | None]:
    """The reviewer's new verdicts by item. Whatever might surprise them is said in a warning."""
    rows = _checked_rows(sheet, ledger)
    earlier = earlier_text(ledger, rows, sheet.path, whole_sheet="rank" in sheet)
    typed = rows["verdict"].map(_MEANINGS).map(str)
    held = rows["item"].map(lambda item: str(_stored(verdicts, ledger.items[item])))
    filled = rows["verdict"] != ""
    changed = filled & (rows["verdict"] != earlier)

    kinds = typed[changed].groupby(rows["item"][changed]).nunique()
    disputed = (
        rows["item"].isin(kinds.index[kinds > 1]).reindex(range(len(sheet)), fill_value=False)
    )
    sheet.refuse(disputed, "verdict", "the item has two different verdicts. Keep one.")

    untouched = ~rows["item"].isin(rows["item"][changed])
    _warn(
        sheet,
        filled & untouched & (typed != held),
        "not changed in this sheet, so the verdict that was given since then stands. To make this "
        "sheet's count, spell it another way, such as yes for T or no for F.",
    )
    _warn(
        sheet,
        ~filled & untouched & (earlier != "") & (held != "None"),
        "an erased verdict still stands. Type ? to withdraw it.",
    )
    _warn(sheet, changed & (held != "None") & (typed != held), "changed an earlier verdict.")
    pairs = zip(rows["item"][changed], rows["verdict"][changed], strict=True)
    return {item: _MEANINGS[text] for item, text in pairs}


def _checked_rows(sheet: Sheet, ledger: Ledger) -> pd.DataFrame:
    """The rows that are items of the run, in lower case, indexed by their place in the sheet."""
    rows = pd.DataFrame({name: sheet[name].str.lower() for name in ("sheet", "item", "verdict")})
    filled, known = rows["verdict"] != "", rows["item"].isin(ledger.items)
    if not filled.any():
        raise InputError(
            f"{sheet.path.name} has no verdict. Type T or F in its verdict column, and save."
        )
    unreadable = filled & ~rows["verdict"].isin(_MEANINGS)
    sheet.refuse(unreadable, "verdict", "type T, F or ?, or leave it empty.")
    sheet.refuse(
        filled & ~known,
        "item",
        "not an item of this run. Give the run that wrote the sheet, and do not edit this column.",
    )
    return rows[known]


def _warn(sheet: Sheet, concerned: pd.Series, message: str) -> None:
    numbers = sheet.table[ROW].to_numpy()[concerned.index[concerned]].tolist()
    if numbers:
        named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED]))
        more = len(numbers) - _MOST_ROWS_NAMED
        rest = f" and {more:,} more" if more > 0 else ""
        word = "row" if len(numbers) == 1 else "rows"
        log.warning("%s, %s %s%s: %s", sheet.path.name, word, named, rest, message)
