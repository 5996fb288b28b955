"""Writing the review sheet and its page, and never over a reviewer's work."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from icdbench.audit.ledger import Item, Ledger, Offer, read_ledger, write_ledger
from icdbench.audit.page import browser_keys, page_text
from icdbench.audit.verdicts import VerdictLog, item_of
from icdbench.audit.worklist import CHANGES, IDS, MISSING, NO_NOTE, UNSUPPORTED, Worklist
from icdbench.codes.spelling import codes_of_labels
from icdbench.codes.titles import title_of
from icdbench.files import numbered, write_text
from icdbench.report.spreadsheet import write_csv
from icdbench.runs.edits import checksum, is_as_written, set_aside
from icdbench.runs.places import locked
from icdbench.runs.run import Run

log = logging.getLogger(__name__)

COLUMNS = [
    "rank",
    "item",
    "sheet",
    "finding",
    *IDS,
    "change",
    "code",
    "title",
    "replaces",
    "score",
    "flags",
    "words",
    "note_id",
    "evidence",
    "reviewer",
    "verdict",
]


def write_review(folder: Path, worklist: Worklist) -> tuple[Path, pd.DataFrame]:
    """Write a sheet and its page under private/, and never over a sheet that was typed in.

    Parameters
    ----------
    folder : Path
        A run, or any folder that holds the review of one batch of data.
    worklist : Worklist

    Returns
    -------
    path, rows
        The CSV file, beside which the page lies, and the rows as they were offered.
    """
    with locked(folder):
        ledger, held = read_ledger(folder), VerdictLog(folder)
        worklist = _without_reversals(worklist, ledger)
        rows = _sheet_rows(worklist, held)
        for row in rows[["item", *Item.model_fields]].to_dict("records"):
            ledger.items[row["item"]] = Item.model_validate(row)
        path, rows = _offer(folder / "private" / "review.csv", rows, COLUMNS, ledger)
        _write_page(folder, path, page_text(worklist, rows, path.stem, ledger, held), ledger)
        write_ledger(folder, ledger)
    return path, rows[COLUMNS]


def write_conflicts(folder: Path, conflicts: pd.DataFrame, ledger: Ledger) -> Path | None:
    """Offer the `conflicts`, if any, as a sheet in `folder`, and record it in the `ledger`."""
    for name in [name for name in ledger.sheets if name.startswith("conflicts")]:
        if is_as_written(folder / "private" / name, ledger.sheets[name].get("bytes")):
            (folder / "private" / name).unlink()  # it is out of date
    if conflicts.empty:
        return None
    rows = conflicts.assign(reviewer="", verdict="")
    columns = ["sheet", *rows.columns]
    return _offer(folder / "private" / "conflicts.csv", rows, columns, ledger)[0]


def write_false_positive_sheet(run: Run) -> Path | None:
    """Offer the `run`'s sampled false positives for review, and return the sheet if it has any."""
    cases = run.detail("false_positives")
    if not cases:
        return None
    return write_review(run.path, _false_positives(run, pd.DataFrame(cases)))[0]


def _false_positives(run: Run, cases: pd.DataFrame) -> Worklist:
    """A run stores an excerpt of each case and no notes, and knows no codes but its labels."""
    findings = cases.rename(columns={"label": "code", "excerpt": "evidence", "cause": "flags"})
    codes = codes_of_labels(run.labels)
    labels = pd.DataFrame({"code": run.labels, "title": [title_of(c) if c else "" for c in codes]})
    documents = run.documents[IDS].iloc[findings["row"]]
    rows = findings.assign(
        **{name: documents[name].to_numpy() for name in IDS},
        title=findings["code"].map(labels.set_index("code")["title"]),
        finding=MISSING,
        replaces="",
        words="",
        note=NO_NOTE,
        start=0,
        end=0,
        marks=[[]] * len(findings),
    )
    listed = findings["row"].unique()
    places, columns = run.sparse_truth[listed].nonzero()
    recorded = labels.iloc[columns].assign(
        document_id=run.documents["document_id"].to_numpy()[listed[places]]
    )
    notes = pd.DataFrame(columns=["document_id", "note_id", "type", "date", "text"])
    remark = "The rows are the report's false positives. Only the run's labels show as recorded."
    return Worklist(rows, notes, recorded, remark, run.manifest.synthetic)


def _without_reversals(worklist: Worklist, ledger: Ledger) -> Worklist:
    """Once a code has been added, a verdict that accepted that must not accept its removal."""
    rows = worklist.rows
    earlier = map(ledger.items.get, map(item_of, rows["document_id"], rows["code"]))
    keep = [
        old is None or (old.finding == UNSUPPORTED) == (finding == UNSUPPORTED)
        for old, finding in zip(earlier, rows["finding"], strict=True)
    ]
    if all(keep):
        return worklist
    log.warning(
        "Rows left out, since they would undo a change that an earlier sheet proposed and that "
        "has been made: %d. To list them, choose another --out.",
        keep.count(False),
    )
    return replace(worklist, rows=rows[keep].reset_index(drop=True))


def _sheet_rows(worklist: Worklist, held: VerdictLog) -> pd.DataFrame:
    rows, note_ids = worklist.rows, worklist.notes["note_id"].tolist()
    items = list(map(item_of, rows["document_id"], rows["code"]))
    return rows.assign(
        rank=rows.groupby("finding").cumcount() + 1,
        item=items,
        change=rows["finding"].map(CHANGES),
        note_id=["" if note == NO_NOTE else note_ids[note] for note in rows["note"]],
        reviewer="",
        verdict=[held.outcome(item) for item in items],
        browser_key=browser_keys(worklist),
    )


def _offer(
    first: Path, rows: pd.DataFrame, columns: list[str], ledger: Ledger
) -> tuple[Path, pd.DataFrame]:
    prefilled = dict(zip(rows["item"], rows["verdict"], strict=True))
    # The mark travels with each row, into copies, and says what the row was prefilled with.
    mark = "s" + checksum(json.dumps(prefilled).encode())[:8]
    rows = rows.assign(sheet=mark)
    path = _write_where_safe(first, rows[columns], ledger.sheets)
    ledger.offers[mark] = Offer(name=path.stem, verdicts=prefilled)
    return path, rows


def _write_where_safe(first: Path, rows: pd.DataFrame, sheets: dict[str, dict[str, str]]) -> Path:
    """Take the first of review.csv, review-2.csv... that is absent, or just as we left it."""
    items = checksum(" ".join(rows["item"]).encode())
    for path in numbered(first):
        checksums = sheets.get(path.name, {})
        if not path.exists() or is_as_written(path, checksums.get("bytes")):
            break
        if checksums.get("items") == items:
            return path  # these very rows are under review
    # Without the byte order mark, Excel reads the notes in the wrong encoding.
    write_csv(rows.round({"score": 4}), path, encoding="utf-8-sig")
    sheets.setdefault(path.name, {}).update(items=items, bytes=checksum(path.read_bytes()))
    return path


def _write_page(folder: Path, sheet: Path, text: str, ledger: Ledger) -> None:
    page, new = sheet.with_suffix(".html"), checksum(text.encode())
    checksums = ledger.sheets[sheet.name]
    of_old_release = "page" not in checksums and page.stem in ledger.offers
    is_ours = (
        of_old_release or is_as_written(page, checksums.get("page")) or is_as_written(page, new)
    )
    if page.exists() and not is_ours:
        set_aside(folder, [f"private/{page.name}"], "The earlier page may have been edited.")
    write_text(page, text)
    checksums["page"] = new
